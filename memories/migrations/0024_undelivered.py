from django.db import migrations, models

FILL = """
UPDATE memories_memory AS memory SET imported_at = event.at FROM streams_event AS event
WHERE memory.author ? 'imported' AND (event.team_id, stream, event.version) = (memory.team_id, memory.id, 1);

UPDATE memories_facets SET undelivered_since = coalesce(imported_at, created_at) FROM memories_memory
WHERE id = memory_id AND NOT EXISTS (SELECT FROM memories_memoryusage WHERE memory_id = id AND delivered > 0)
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0023_vouches_of_removed_members")]

    operations = [
        migrations.AddField("memory", "imported_at", models.DateTimeField(null=True)),
        migrations.AddField("memoryfacets", "undelivered_since", models.DateTimeField(null=True)),
        migrations.AddIndex(
            "memoryfacets",
            models.Index(
                fields=["team", "undelivered_since", "memory_id"],
                condition=models.Q(archived=False, owner=0, undelivered_since__isnull=False),
                name="facets_undelivered",
            ),
        ),
        migrations.AddIndex(
            "memoryfacets",
            models.Index(
                fields=["team", "repository", "undelivered_since", "memory_id"],
                condition=models.Q(archived=False, owner=0),
                name="facets_by_repository",
            ),
        ),
        migrations.RunSQL(FILL, migrations.RunSQL.noop),
    ]
