"""Limits that both the server and the client enforce."""

MAX_REQUEST_BYTES = 2**20
# What a client sends to learn of corrections: a session's latest memories, and the ids that it writes under.
MAX_GIVEN_MEMORIES, MAX_SESSION_NAMES = 500, 20
MAX_LOADED_FILES = 50  # that a briefing is told the agent has read
UNANSWERED_DAYS = 30  # for which a team may keep the queries that found nothing
UNANSWERED_NOTICE = (
    f"This team keeps recalls and errors that match nothing, scrubbed, for {UNANSWERED_DAYS} days."
)
