"""Telling a team, in its chat or by webhook, what needs a person."""
