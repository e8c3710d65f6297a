"""Keeping teams apart: who is calling, what they may see, and the transaction that enforces it."""

from streams.tenancy.transactions import (
    TeamTransaction,
    WritesPaused,
    current,
    in_team,
    lock,
    pause_writes,
    try_lock,
    writing,
)

__all__ = [
    "TeamTransaction",
    "WritesPaused",
    "current",
    "in_team",
    "lock",
    "pause_writes",
    "try_lock",
    "writing",
]
