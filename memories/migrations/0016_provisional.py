from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0015_indexed_names")]

    operations = [
        migrations.AddField(
            model_name="memory",
            name="provisional",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
