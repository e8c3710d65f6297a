from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("streams", "0005_remove_bookmark_resting_until")]

    operations = [migrations.AddField("loghead", "restored_to", models.BigIntegerField(null=True))]
