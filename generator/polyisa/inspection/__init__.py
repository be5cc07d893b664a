"""Reads what a built library holds, and asks it what it chooses on this CPU."""
