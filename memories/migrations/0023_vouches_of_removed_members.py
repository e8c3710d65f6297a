from django.db import migrations

# What a replay now gives: a vouch ends if its person was removed after they last made it.
END_VOUCHES = """
UPDATE memories_memory AS memory SET vouched_by = ARRAY(
    SELECT vouch.person FROM unnest(vouched_by) WITH ORDINALITY AS vouch(person, number)
    WHERE NOT EXISTS (
        SELECT FROM streams_event
        WHERE team_id = memory.team_id AND administrative AND type = 'MemberRemoved'
            AND data ->> 'email' = vouch.person
            AND position > (
                SELECT max(position) FROM streams_event
                WHERE team_id = memory.team_id AND stream = memory.id AND type = 'MemoryVouched'
                    AND actor ->> 'person' = vouch.person AND NOT actor ? 'imported'
            )
    ) ORDER BY number
) WHERE vouched_by <> '{}'
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0022_review_indexes")]

    operations = [migrations.RunSQL([END_VOUCHES], migrations.RunSQL.noop)]
