"""The way back: the model's text is checked, and then its tokens are opened."""
