"""The expression language: parsing and typing."""
