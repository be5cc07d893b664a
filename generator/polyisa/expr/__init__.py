"""The expression language: parsing, typing and lowering to C++."""
