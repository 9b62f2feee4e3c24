"""Packing the files of a release, installing from them, and trying them."""
