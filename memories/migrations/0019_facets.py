from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models

from streams.tenancy.constraints import TeamIsolation


def team() -> Any:
    return models.ForeignKey("streams.tenant", models.DO_NOTHING, related_name="+", db_index=False)


class Migration(migrations.Migration):
    dependencies = [("memories", "0018_reworded_at")]

    operations = [
        migrations.CreateModel(
            "MemoryFacets",
            [
                ("team", team()),
                ("memory_id", models.UUIDField(primary_key=True, serialize=False)),
                ("updated_at", models.DateTimeField()),
                ("owner", models.IntegerField()),
                ("archived", models.BooleanField()),
                ("kind", models.TextField()),
                ("trust", models.TextField()),
                ("scope", models.TextField()),
                ("repository", models.TextField(blank=True)),
                ("author", models.TextField(blank=True)),
                ("tags", ArrayField(models.TextField())),
            ],
            options={
                "db_table": "memories_facets",
                "constraints": [TeamIsolation(name="facets_isolation")],
                "indexes": [
                    models.Index(
                        fields=["team", "archived", "-updated_at", "memory_id"],
                        include=["owner"],
                        name="facets_newest",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            "FacetTotal",
            [
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team", "archived", "owner", "facet", "value", serialize=False
                    ),
                ),
                ("team", team()),
                ("archived", models.BooleanField()),
                ("owner", models.IntegerField()),
                ("facet", models.TextField()),
                ("value", models.TextField()),
                ("memories", models.IntegerField()),
            ],
            options={"constraints": [TeamIsolation(name="facettotal_isolation")]},
        ),
        *(
            migrations.AddField(model, "archived", models.BooleanField(default=False, db_default=False))
            for model in ("indexblock", "indexedmemory", "sectionembedding")
        ),
    ]
