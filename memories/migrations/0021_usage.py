from collections.abc import Sequence
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models

from streams.tenancy.constraints import SameTeam, TeamIsolation


def create(
    name: str,
    key: list[str],
    fields: dict[str, Any],
    constraints: Sequence[Any] = (),
    indexes: Sequence[Any] = (),
) -> migrations.CreateModel:
    team: Any = models.ForeignKey("streams.tenant", models.DO_NOTHING, related_name="+", db_index=False)
    serial: Any = models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")
    first = ("pk", models.CompositePrimaryKey("team", *key, serialize=False)) if key else ("id", serial)
    isolation = TeamIsolation(name=f"{name.lower()}_isolation")
    options = {"constraints": [isolation, *constraints], "indexes": list(indexes)}
    return migrations.CreateModel(name, [first, ("team", team), *fields.items()], options=options)


def memory(on_delete: Any = models.DO_NOTHING, related_name: str = "+") -> Any:
    return models.ForeignKey(
        "memories.memory", on_delete, related_name=related_name, db_constraint=False, db_index=False
    )


class Migration(migrations.Migration):
    dependencies = [("memories", "0020_fill_facets")]

    operations = [
        migrations.AddField("memory", "reported_wrong", models.BooleanField(db_default=False, default=False)),
        migrations.AddIndex(
            "memory",
            models.Index(condition=models.Q(reported_wrong=True), fields=["team"], name="memory_reported"),
        ),
        create(
            "MemoryUsage",
            ["memory"],
            {
                "memory": memory(related_name="usage"),
                "routes": models.JSONField(default=dict),
                **{
                    name: models.BigIntegerField(default=0)
                    for name in ("delivered", "opened", "fixed", "helped", "irrelevant", "wrong")
                },
                "helped_votes": models.FloatField(default=0),
                "irrelevant_votes": models.FloatField(default=0),
                "last_delivered_at": models.DateTimeField(null=True),
                "first_helped_other_at": models.DateTimeField(null=True),
            },
            indexes=[
                models.Index(
                    fields=["team", f"-{column}"],
                    condition=models.Q((f"{column}__gt", 0)),
                    name=f"usage_by_{column}",
                )
                for column in ("helped_votes", "irrelevant_votes", "fixed")
            ],
        ),
        create(
            "DailyUsage",
            ["day", "repository", "counter"],
            {
                "day": models.DateField(),
                "repository": models.TextField(blank=True),
                "counter": models.TextField(),
                "count": models.BigIntegerField(),
            },
        ),
        create(
            "CountedSession",
            ["key"],
            {"key": models.UUIDField(), "day": models.DateField()},
            indexes=[models.Index(fields=["team", "day"], name="countedsession_by_day")],
        ),
        create(
            "Rating",
            [],
            {
                "memory": memory(),
                "voter": models.IntegerField(),
                "rater": models.TextField(),
                "session": models.UUIDField(),
                "verdict": models.TextField(),
                "at": models.DateTimeField(),
            },
            [models.UniqueConstraint(fields=["team", "memory", "rater", "session"], name="rating_once")],
            [models.Index(fields=["team", "at"], name="rating_by_age")],
        ),
        create(
            "WrongReport",
            ["memory", "number"],
            {
                "memory": memory(models.CASCADE),
                "number": models.IntegerField(),
                "version": models.IntegerField(),
                "change": models.IntegerField(null=True),
                "actor": models.JSONField(),
                "note": models.TextField(blank=True),
                "branch": models.TextField(blank=True),
                "at": models.DateTimeField(),
                "settled_in": models.IntegerField(null=True),
            },
            [SameTeam(field="memory", name="wrongreport_memory")],
        ),
        create(
            "StaleSpell",
            [],
            {
                "memory": memory(),
                "repository": models.TextField(),
                "drifted": ArrayField(models.UUIDField()),
                "began_at": models.DateTimeField(),
                "ended_at": models.DateTimeField(null=True),
                "outcome": models.TextField(blank=True),
                "settled_by": models.JSONField(null=True),
            },
            [
                models.UniqueConstraint(
                    fields=["team", "memory"], condition=models.Q(ended_at=None), name="stalespell_open"
                )
            ],
            [models.Index(fields=["team", "ended_at"], name="stalespell_by_end")],
        ),
        create(
            "UsageSettings",
            [],
            {"keeps_unanswered": models.BooleanField()},
            [models.UniqueConstraint(fields=["team"], name="usagesettings_once")],
        ),
        create(
            "UnansweredQuery",
            [],
            {
                "text": models.TextField(),
                "repository": models.TextField(blank=True),
                "day": models.DateField(),
                "count": models.IntegerField(default=0),
                "group": models.BigIntegerField(null=True),
                "model": models.BigIntegerField(null=True),
                "vector": models.BinaryField(null=True),
            },
            [models.UniqueConstraint(fields=["team", "day", "repository", "text"], name="unanswered_once")],
        ),
    ]
