"""The dashboard's memory pages."""
