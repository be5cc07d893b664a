"""Turns C++ kernels into the text of their variants."""
