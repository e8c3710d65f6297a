"""Notices that a session has learned something, from what its hooks are given. Nothing here is sent."""
