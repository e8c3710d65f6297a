from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0017_personal")]

    operations = [
        migrations.AddField(model_name="anchor", name="reworded_at", field=models.IntegerField(null=True)),
    ]
