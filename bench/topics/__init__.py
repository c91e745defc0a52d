"""Benchmarks of the topics learner."""
