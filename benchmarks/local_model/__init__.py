"""A small chat model on one core, with unquantised weights, for the benchmarks that need a model."""
