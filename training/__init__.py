"""Builds the tagger that ships in the wheel. See docs/model-card.md."""
