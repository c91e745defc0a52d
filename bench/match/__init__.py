"""Benchmarks of accrete match."""
