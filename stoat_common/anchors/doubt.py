"""How likely it is that a stale memory is now false, and the terms on which such memories are reviewed."""

from typing import Literal

Doubt = Literal["high", "low"]
MAX_NAMES, MAX_NAME_LENGTH = 5, 80  # of those that left an anchor's code, and of those that entered it

# The order of every review. None is a change that no client has seen.
MOST_DOUBTFUL_FIRST: tuple[Doubt | None, ...] = ("high", None, "low")
CURSOR_PATTERN = r"^([0-2]-\S+)?$"
REVIEW_PAGE_CHARACTERS = 24_000

# The actions of settle_memories, and the tool that does each.
SETTLING_TOOLS = {"confirm": "confirm_memory", "revise": "revise_memory", "archive": "archive_memory"}
MAX_SETTLED = 50


def review_position(doubt: Doubt | None, slug: str) -> str:
    """Sorts the most doubtful first. As a cursor, it stays good when earlier memories are settled."""
    return f"{MOST_DOUBTFUL_FIRST.index(doubt)}-{slug}"
