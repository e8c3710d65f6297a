import django.db.models.deletion
from django.db import migrations, models

import streams.tenancy.constraints


class Migration(migrations.Migration):
    dependencies = [
        ("streams", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reader", models.TextField()),
                ("position", models.BigIntegerField(default=0)),
                ("resting_until", models.DateTimeField(null=True)),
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
                    streams.tenancy.constraints.TeamIsolation(name="bookmark_isolation"),
                    models.UniqueConstraint(fields=("team", "reader"), name="bookmark_once"),
                ],
            },
        ),
    ]
