"""Benchmarks of whole processes. `make bench` runs them."""
