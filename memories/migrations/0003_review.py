import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import streams.tenancy.constraints


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0002_search"),
        ("streams", "0002_bookmark"),
    ]

    operations = [
        migrations.AddField(
            model_name="memory",
            name="vouched_by",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), default=list, size=None
            ),
        ),
        migrations.CreateModel(
            name="Resemblance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("likeness", models.FloatField()),
                ("dismissed", models.BooleanField(default=False)),
                (
                    "newer",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
                (
                    "older",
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
                "indexes": [models.Index(fields=["team", "older"], name="resemblance_by_older")],
                "constraints": [
                    streams.tenancy.constraints.TeamIsolation(name="resemblance_isolation"),
                    models.UniqueConstraint(fields=("team", "newer", "older"), name="resemblance_once"),
                ],
            },
        ),
    ]
