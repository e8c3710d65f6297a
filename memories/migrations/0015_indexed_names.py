from django.db import migrations, models


class Migration(migrations.Migration):
    """Leaves every entry to the task `memories.reindex_outdated`, which keeps its vectors."""

    dependencies = [("memories", "0014_applies_to")]

    operations = [
        migrations.AddField("indexedmemory", "names", models.BigIntegerField(db_default=0)),
        migrations.AddIndex(
            "indexedmemory",
            models.Index(fields=["team"], condition=models.Q(names=0), name="entry_outdated"),
        ),
    ]
