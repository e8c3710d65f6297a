"""Erasing for good a memory, a piece of text, or both."""
