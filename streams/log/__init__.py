"""A team's event log: writing to it, reading it and replaying it."""

from streams.log.writer import append, erase, head, open_log, rewrite

__all__ = ["append", "erase", "head", "open_log", "rewrite"]
