"""Exporting and importing memories with their histories."""
