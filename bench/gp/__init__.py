"""Benchmarks of the Gaussian process."""
