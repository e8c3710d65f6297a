from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("streams", "0008_personal"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="subject",
            index=models.Index(
                condition=models.Q(("owner__gt", 0)), fields=["team", "owner"], name="subject_personal"
            ),
        ),
    ]
