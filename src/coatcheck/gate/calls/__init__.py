"""A model's tool calls: which tokens may open in one, and how each value is written."""
