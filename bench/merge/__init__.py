"""Benchmarks of merged models."""
