import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import streams.tenancy.constraints

APPEND_ONLY = """
CREATE FUNCTION streams_event_guard() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' AND to_jsonb(NEW) - 'text' = to_jsonb(OLD) - 'text'
        AND (NEW.text IS NULL OR current_setting('stoat.cutting', true) = OLD.position::text) THEN
        RETURN NEW;  -- redaction
    ELSIF TG_OP = 'DELETE' AND current_setting('stoat.removing_team', true) = OLD.team_id::text THEN
        RETURN OLD;
    END IF;
    RAISE EXCEPTION 'The event log is append-only.';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON streams_event
    FOR EACH ROW EXECUTE FUNCTION streams_event_guard();
"""


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="DataKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("wrapped", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Tenant",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="LogHead",
            fields=[
                (
                    "team",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="streams.tenant",
                    ),
                ),
                ("position", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team", "position", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.BigIntegerField()),
                ("stream", models.UUIDField()),
                ("version", models.IntegerField()),
                ("type", models.TextField()),
                ("schema_version", models.SmallIntegerField()),
                ("origin", models.TextField()),
                ("actor", models.JSONField()),
                ("at", models.DateTimeField()),
                ("repository", models.TextField(blank=True)),
                ("plan", models.TextField(blank=True)),
                (
                    "subjects",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), size=None),
                ),
                ("administrative", models.BooleanField()),
                ("data", models.JSONField()),
                ("text", models.JSONField(null=True)),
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
                "indexes": [
                    models.Index(
                        condition=models.Q(("administrative", True)),
                        fields=["team", "position"],
                        name="event_administrative",
                    )
                ],
                "constraints": [
                    streams.tenancy.constraints.TeamIsolation(name="event_isolation"),
                    models.UniqueConstraint(
                        fields=("team", "stream", "version"), name="event_stream_version"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Subject",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("repository", models.TextField(blank=True)),
                ("plan", models.TextField(blank=True)),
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
                "indexes": [models.Index(fields=["team"], name="subject_team")],
                "constraints": [streams.tenancy.constraints.TeamIsolation(name="subject_isolation")],
            },
        ),
        migrations.RunSQL([APPEND_ONLY], "DROP FUNCTION streams_event_guard CASCADE"),
    ]
