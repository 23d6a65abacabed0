"""Evidence and a model's draft for a case, and the evaluation of such drafts."""
