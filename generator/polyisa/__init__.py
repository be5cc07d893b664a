"""Turns a list of kernels into one library that runs at its best on every CPU."""

__version__ = "0.1.0"
