"""Benchmarks of the features learner."""
