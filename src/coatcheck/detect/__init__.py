"""Text or JSON in, findings out. No I/O but loading its own weights and lists."""
