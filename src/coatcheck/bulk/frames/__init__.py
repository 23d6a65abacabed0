"""pandas and Arrow tables, which the core does not require."""
