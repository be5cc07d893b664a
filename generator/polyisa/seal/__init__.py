"""Keeps the linker from mixing one target's code with another's."""
