"""The benchmark of the Python package."""
