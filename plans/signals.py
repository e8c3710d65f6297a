"""Sent with `team_id` when a write leaves work for a task."""

from django.dispatch import Signal

watches_due = Signal()
