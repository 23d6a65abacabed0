"""How well and how fast personal values are found. See docs/benchmarks.md."""
