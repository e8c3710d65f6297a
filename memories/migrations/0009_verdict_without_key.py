from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("memories", "0008_team_view_sources")]

    operations = [migrations.RemoveConstraint("verdict", "verdict_memory")]
