from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0021_usage"),
        ("streams", "0009_review_indexes"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="anchor",
            index=models.Index(
                condition=models.Q(("baseline", 0)), fields=["team"], name="anchor_unverifiable"
            ),
        ),
        migrations.AddIndex(
            model_name="cachedtrust",
            index=models.Index(
                condition=models.Q(
                    ("of_team_view", True),
                    models.Q(("trust", "stale"), ("awaiting_merge", True), _connector="OR"),
                ),
                fields=["team", "memory"],
                name="verdict_to_review",
            ),
        ),
    ]
