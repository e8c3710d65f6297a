from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("streams", "0006_restored_to")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Bookmark", "JobCursor"),
                migrations.AlterModelTable("JobCursor", "streams_bookmark"),
            ]
        )
    ]
