"""Declaring an operation, validating its arguments, and running it fairly from async code."""
