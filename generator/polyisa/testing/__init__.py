"""Describes a library to the checker in runtime/polyisa/testing."""
