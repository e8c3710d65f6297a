"""Permanently erasing a memory, a piece of text, or both."""
