"""Keeping facets and their totals in step, in the transaction that changes a memory or its cached trust."""

from collections.abc import Collection
from uuid import UUID

from memories.facets.models import FacetTotal
from streams import sql, tenancy

# One statement, because every write of a memory runs it. `old` is read as it was before `saved`.
_RECOUNT = """
WITH new AS (
    SELECT team_id, id AS memory_id, updated_at, owner, archived, kind,
        CASE WHEN NOT anchored THEN 'unanchored' ELSE coalesce((
            SELECT min(trust) FROM memories_verdict
            WHERE team_id = %(team)s AND memory_id = memory.id AND of_team_view
        ), 'unverified') END AS trust,
        scope, repository, coalesce(author ->> 'person', '') AS author, tags,
        CASE WHEN coalesce((
            SELECT delivered FROM memories_memoryusage WHERE team_id = %(team)s AND memory_id = memory.id
        ), 0) = 0 THEN coalesce(imported_at, created_at) END AS undelivered_since
    FROM unnest(%(ids)b::uuid[]) AS wanted,
        LATERAL (SELECT * FROM memories_memory WHERE id = wanted LIMIT 1) AS memory
), old AS (
    SELECT {columns} FROM unnest(%(ids)b::uuid[]) AS wanted,
        LATERAL (SELECT * FROM memories_facets WHERE memory_id = wanted LIMIT 1) AS stored
), saved AS (
    INSERT INTO memories_facets ({columns}) SELECT * FROM new EXCEPT SELECT * FROM old
    ON CONFLICT (memory_id) DO UPDATE SET ({columns}) = (SELECT {columns} FROM (SELECT excluded.*) AS given)
)
INSERT INTO memories_facettotal AS total (team_id, archived, owner, facet, value, memories)
SELECT team_id, archived, owner, facet, value, sum(change)
FROM (SELECT 1 AS change, * FROM new UNION ALL SELECT -1, * FROM old) AS changed, LATERAL (
    VALUES ('kind', kind), ('trust', trust), ('scope', scope), ('repository', repository), ('author', author)
    UNION SELECT 'tag', unnest(tags)
) AS labels(facet, value)
WHERE value <> '' GROUP BY team_id, archived, owner, facet, value HAVING sum(change) <> 0
ON CONFLICT (team_id, archived, owner, facet, value)
DO UPDATE SET memories = total.memories + excluded.memories
RETURNING memories
""".format(
    columns="team_id, memory_id, updated_at, owner, archived, kind, trust, scope, repository, author, tags, "
    "undelivered_since"
)


def recount(*memory_ids: UUID) -> None:
    """Schedules these memories to be counted anew when the transaction ends."""
    if memory_ids:
        tenancy.current().before_commit.setdefault(_update, set()).update(memory_ids)


def _update(ids: Collection[UUID]) -> None:
    tenancy.lock("search index")  # which nearly every caller takes anyway; a second lock could deadlock
    if (0,) in sql.run(_RECOUNT, ids=list(ids)):
        FacetTotal.objects.filter(memories=0).delete()
