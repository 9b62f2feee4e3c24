"""Reliability trials of the real binary."""
