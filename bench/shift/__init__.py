"""Benchmarks of the shift test."""
