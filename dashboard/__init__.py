"""Layouts, static files, template tags, and the pages that span apps."""
