from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0010_model_names")]

    operations = [
        migrations.AddField("anchorfinding", "evidence", models.JSONField(null=True)),
        migrations.AddField("cachedtrust", "doubt", models.TextField(blank=True, default="", db_default="")),
    ]
