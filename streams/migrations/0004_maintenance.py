import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import streams.tenancy.constraints

_GUARD = """
CREATE OR REPLACE FUNCTION streams_event_guard() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' AND NEW.text IS NULL AND to_jsonb(NEW) - 'text' = to_jsonb(OLD) - 'text' THEN
        RETURN NEW;  -- erasure
    ELSIF TG_OP = 'UPDATE' AND current_setting('stoat.cutting', true) = OLD.position::text
        AND to_jsonb(NEW) - '{columns}'::text[] = to_jsonb(OLD) - '{columns}'::text[] THEN
        RETURN NEW;  -- a secret is cut out
    ELSIF TG_OP = 'DELETE' AND current_setting('stoat.removing_team', true) = OLD.team_id::text THEN
        RETURN OLD;
    END IF;
    RAISE EXCEPTION 'The event log is append-only.';
END $$
"""


class Migration(migrations.Migration):
    dependencies = [("streams", "0003_page_indexes")]

    operations = [
        migrations.RunSQL(
            [_GUARD.format(columns="{text, data, actor, session, repository, plan, stream}")],
            [_GUARD.format(columns="{text}")],
        ),
        migrations.CreateModel(
            name="MaintenanceJob",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("kind", models.TextField(choices=[("rebuild", "Rebuild"), ("redaction", "Redaction")])),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                    ),
                ),
                ("requested_by", models.TextField(blank=True)),
                ("encrypted_arguments", models.TextField(blank=True)),
                ("attempts", models.IntegerField(default=0)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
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
                "indexes": [models.Index(fields=["team", "created_at"], name="maintenancejob_by_age")],
                "constraints": [streams.tenancy.constraints.TeamIsolation(name="maintenancejob_isolation")],
            },
        ),
    ]
