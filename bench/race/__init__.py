"""Runs accrete and its peers on the same rows, and tabulates the results."""
