from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0006_inline_index_rows")]

    operations = [
        migrations.AddField("memory", "redacted", models.BooleanField(default=False)),
        # Until now an empty title was the mark.
        migrations.RunSQL(
            "UPDATE memories_memory SET redacted = true WHERE title = ''", migrations.RunSQL.noop
        ),
    ]
