"""Side-by-side timings. Run with `make bench`, or `python -m benchmarks --help`."""
