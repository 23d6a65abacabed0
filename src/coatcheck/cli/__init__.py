"""Parse, call, print. A part is imported only when its command runs."""
