"""Running the suite without containers, for the tests and the benchmarks."""
