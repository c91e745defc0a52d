"""Benchmarks of accrete, through its binary. bench/run starts them."""
