"""The tests, benchmarks and probes, packed for a machine that has only a GPU and its driver."""
