"""Runs a build's tests on CPUs that the machine does not have."""
