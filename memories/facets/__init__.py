"""Filtering and counting memories by facet, from tables that are kept in step with every write."""
