"""Sent with `team_id` when a write leaves work for a task."""

from django.dispatch import Signal

memories_indexed = Signal()
checks_requested = Signal()
listing_changed = Signal()
