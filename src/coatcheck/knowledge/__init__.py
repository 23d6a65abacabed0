"""Documents to clean, private chunks; their index; search."""
