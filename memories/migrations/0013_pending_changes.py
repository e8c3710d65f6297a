import django.db.models.deletion
from django.db import migrations, models

import streams.tenancy.constraints


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0012_callers_with_no_client"),
        ("streams", "0007_job_cursor"),
    ]

    operations = [
        migrations.AddField(
            model_name="anchor",
            name="is_pending",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="memory",
            name="has_pending",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.CreateModel(
            name="PendingChange",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team",
                        "memory",
                        "version",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("version", models.IntegerField()),
                ("action", models.TextField()),
                ("successor_id", models.UUIDField(null=True)),
                ("edits", models.JSONField()),
                ("anchoring", models.JSONField(null=True)),
                ("code", models.JSONField()),
                ("reason", models.TextField(blank=True)),
                ("repository", models.TextField()),
                ("branch", models.TextField(blank=True)),
                ("actor", models.JSONField()),
                ("since", models.DateTimeField()),
                ("overtaken", models.BooleanField(default=False)),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="streams.tenant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    streams.tenancy.constraints.TeamIsolation(name="pendingchange_isolation"),
                    streams.tenancy.constraints.SameTeam(field="memory", name="pendingchange_memory"),
                ],
            },
        ),
    ]
