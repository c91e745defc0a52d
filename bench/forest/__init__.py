"""Benchmarks of the forest."""
