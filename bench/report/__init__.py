"""Runs every comparison, and writes the performance page."""
