"""Packing a release archive, and trying one."""
