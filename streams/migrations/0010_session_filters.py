from django.db import migrations, models
from django.db.models.fields.json import KT

# A trigger runs before a generated column has its new value, so the guard must not compare that.
_GUARD = """
CREATE OR REPLACE FUNCTION streams_event_guard() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    erased text[] := '{text, person}';
    cut text[] := '{text, person, data, actor, session, repository, plan, stream}';
BEGIN
    IF TG_OP = 'UPDATE' AND NEW.text IS NULL AND to_jsonb(NEW) - erased = to_jsonb(OLD) - erased THEN
        RETURN NEW;  -- erasure
    ELSIF TG_OP = 'UPDATE' AND current_setting('stoat.cutting', true) = OLD.position::text
        AND to_jsonb(NEW) - cut = to_jsonb(OLD) - cut THEN
        RETURN NEW;  -- a secret is cut out
    ELSIF TG_OP = 'DELETE' AND current_setting('stoat.removing_team', true) = OLD.team_id::text THEN
        RETURN OLD;
    END IF;
    RAISE EXCEPTION 'The event log is append-only.';
END $$
"""


def _index(name: str, *fields: str) -> migrations.AddIndex:
    index = models.Index(fields=["team", *fields], condition=~models.Q(session=""), name=name)
    return migrations.AddIndex("event", index)


class Migration(migrations.Migration):
    dependencies = [("streams", "0009_review_indexes")]

    operations = [
        migrations.RunSQL([_GUARD], migrations.RunSQL.noop),
        migrations.AddField(
            model_name="event",
            name="person",
            field=models.GeneratedField(
                expression=KT("actor__person"), output_field=models.TextField(), db_persist=True
            ),
        ),
        _index("event_by_time", "at"),
        _index("event_by_person", "person", "at"),
        _index("event_by_repository", "repository", "at"),
    ]
