from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0007_redacted")]

    operations = [
        migrations.AddField("checkout", name, models.TextField(blank=True, default="", db_default=""))
        for name in ("source", "chosen_source", "disputed_by")
    ]
