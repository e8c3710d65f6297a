from django.db import migrations

COUNT_FACETS = """
INSERT INTO memories_facets
    (team_id, memory_id, updated_at, owner, archived, kind, trust, scope, repository, author, tags)
SELECT team_id, id, updated_at, owner, archived, kind,
    CASE WHEN anchored THEN coalesce(verdict.trust, 'unverified') ELSE 'unanchored' END,
    scope, repository, coalesce(author ->> 'person', ''), tags
FROM memories_memory LEFT JOIN (
    SELECT memory_id, min(trust) AS trust FROM memories_verdict WHERE of_team_view GROUP BY memory_id
) AS verdict ON memory_id = id
ORDER BY team_id, updated_at;

INSERT INTO memories_facettotal (team_id, archived, owner, facet, value, memories)
SELECT team_id, archived, owner, facet, value, count(*) FROM memories_facets, LATERAL (
    VALUES ('kind', kind), ('trust', trust), ('scope', scope), ('repository', repository), ('author', author)
    UNION SELECT 'tag', unnest(tags)
) AS labels(facet, value)
WHERE value <> '' GROUP BY team_id, archived, owner, facet, value;

ANALYZE memories_facets, memories_facettotal
"""
# Empty entries, in no block. `names` is 0, so the task `memories.reindex_outdated` replaces them.
INDEX_ARCHIVED = """
INSERT INTO memories_entry
    (team_id, memory_id, number, block, place, archived, wording, kind, length, terms, model, changed_at)
SELECT team_id, id, row_number() OVER (PARTITION BY team_id) + (
    SELECT coalesce(max(number), 0) FROM memories_entry WHERE team_id = memory.team_id
), 0, 0, true, 0, kind, 0, '{}', 0, updated_at
FROM memories_memory AS memory WHERE archived AND NOT redacted
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0019_facets")]

    operations = [migrations.RunSQL([COUNT_FACETS, INDEX_ARCHIVED], migrations.RunSQL.noop)]
