"""Checks that no object can run an instruction on a CPU that lacks it."""
