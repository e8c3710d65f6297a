import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import streams.tenancy.constraints


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0011_doubt"),
        ("streams", "0007_job_cursor"),
    ]

    operations = [
        migrations.CreateModel(
            name="AnchorBlobs",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team", "anchor_id", blank=True, editable=False, primary_key=True, serialize=False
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
                ("anchor_id", models.UUIDField()),
                ("memory_id", models.UUIDField()),
                (
                    "blobs",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None),
                ),
                (
                    "earlier_blobs",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), null=True, size=None
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ListedFile",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team",
                        "checkout",
                        "path",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "checkout",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memories.checkout",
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
                ("path", models.TextField(db_collation="C")),
                ("blob", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="anchor",
            name="author",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="anchor",
            name="problem",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="checkout",
            name="ancestors",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), null=True, size=None
            ),
        ),
        migrations.AddField(
            model_name="checkout",
            name="listed_files",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="checkout",
            name="total_files",
            field=models.IntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="anchor",
            index=models.Index(
                condition=models.Q(("author__isnull", False)),
                fields=["team", "author"],
                name="anchor_by_author",
            ),
        ),
        migrations.AddConstraint(
            model_name="anchorblobs",
            constraint=streams.tenancy.constraints.TeamIsolation(name="anchorblobs_isolation"),
        ),
        migrations.AddConstraint(
            model_name="listedfile",
            constraint=streams.tenancy.constraints.TeamIsolation(name="listedfile_isolation"),
        ),
        migrations.AddConstraint(
            model_name="listedfile",
            constraint=streams.tenancy.constraints.SameTeam(field="checkout", name="listedfile_checkout"),
        ),
    ]
