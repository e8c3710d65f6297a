"""Walking `supersedes` links, which never form a cycle."""

from collections.abc import Collection
from uuid import UUID

from streams import sql

# The array subquery keeps each step to one look-up in the index, where a join may scan the table every time.
_SUCCESSIONS = """
WITH RECURSIVE succession(earlier, later) AS (
    SELECT target_id, source_id FROM memories_link
    WHERE team_id = %(team)s AND target_id = ANY(%(ids)b::uuid[]) AND relation = 'supersedes'
    UNION
    SELECT later, unnest(ARRAY(
        SELECT source_id FROM memories_link
        WHERE team_id = %(team)s AND target_id = later AND relation = 'supersedes'
    )) FROM succession
)
SELECT earlier, later FROM succession
"""


def successions_from(ids: Collection[UUID]) -> list[tuple[UUID, UUID]]:
    """(superseded, successor) for these memories, for their successors, and so on. In one query."""
    return sql.run(_SUCCESSIONS, ids=list(ids))
