"""Reads a spec into an immutable model."""
