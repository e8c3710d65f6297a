from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("streams", "0004_maintenance")]

    operations = [migrations.RemoveField(model_name="bookmark", name="resting_until")]
