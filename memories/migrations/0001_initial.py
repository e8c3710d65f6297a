import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import streams.tenancy.constraints


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("streams", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("slug", models.TextField(db_collation="C")),
                ("version", models.IntegerField()),
                ("title", models.TextField()),
                ("body", models.TextField()),
                ("kind", models.TextField()),
                ("tags", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("scope", models.TextField()),
                ("repository", models.TextField(blank=True)),
                ("plan", models.TextField(blank=True)),
                ("session", models.TextField(blank=True)),
                ("immutable", models.BooleanField()),
                ("archived", models.BooleanField(default=False)),
                ("author", models.JSONField()),
                ("revised_by", models.JSONField(null=True)),
                ("created_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField()),
                ("recorded_digest", models.TextField()),
                ("retry_key", models.TextField(blank=True)),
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
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team",
                        "source",
                        "relation",
                        "target",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("relation", models.TextField()),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="streams.tenant",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["team", "recorded_digest"], name="memory_recorded_digest"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["team", "-updated_at"], name="memory_newest"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=streams.tenancy.constraints.TeamIsolation(name="memory_isolation"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(fields=("team", "id"), name="memory_in_team"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(fields=("team", "slug"), name="memory_slug"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("retry_key", ""), _negated=True),
                fields=("team", "retry_key"),
                name="memory_retry_key",
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(fields=["team", "target"], name="link_by_target"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=streams.tenancy.constraints.TeamIsolation(name="link_isolation"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=streams.tenancy.constraints.SameTeam(field="source", name="link_source"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=streams.tenancy.constraints.SameTeam(field="target", name="link_target"),
        ),
    ]
