import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import streams.tenancy.constraints


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("streams", "0008_personal"),
    ]

    operations = [
        migrations.CreateModel(
            name="Destination",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("service", models.TextField()),
                ("encrypted_url", models.BinaryField()),
                ("encrypted_secret", models.BinaryField(default=b"")),
                (
                    "topics",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(
                            choices=[
                                ("decision_waiting", "A decision is waiting"),
                                ("gate_failed", "A gate failed"),
                                ("plan_stuck", "A plan is stuck"),
                                ("plan_done", "A plan is done"),
                                ("memory_drifted", "A memory drifted with high doubt"),
                                ("memory_wrong", "A memory was called wrong"),
                            ]
                        ),
                        size=None,
                    ),
                ),
                (
                    "repositories",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None),
                ),
                ("repositories_as_of", models.DateTimeField(default=django.utils.timezone.now)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("position", models.BigIntegerField()),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("leased_until", models.DateTimeField(null=True)),
                ("testing", models.BooleanField(default=False)),
                ("delivered_at", models.DateTimeField(null=True)),
                ("failures", models.IntegerField(default=0)),
                ("failed_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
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
            name="Announcement",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team",
                        "destination",
                        "subject",
                        "key",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("subject", models.UUIDField()),
                ("key", models.UUIDField()),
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
                    "destination",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="notifications.destination",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="destination",
            constraint=streams.tenancy.constraints.TeamIsolation(name="destination_isolation"),
        ),
        migrations.AddConstraint(
            model_name="destination",
            constraint=models.UniqueConstraint(fields=("team", "id"), name="destination_in_team"),
        ),
        migrations.AddConstraint(
            model_name="announcement",
            constraint=streams.tenancy.constraints.TeamIsolation(name="announcement_isolation"),
        ),
        migrations.AddConstraint(
            model_name="announcement",
            constraint=streams.tenancy.constraints.SameTeam(
                field="destination", name="announcement_destination"
            ),
        ),
    ]
