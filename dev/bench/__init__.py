"""Benchmarks of the real binary."""
