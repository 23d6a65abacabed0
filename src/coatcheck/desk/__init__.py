"""A support desk: mail, cases, evidence, drafts and a web app."""
