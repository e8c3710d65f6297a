from django.db import migrations, models

import streams.tenancy.constraints


class Migration(migrations.Migration):
    dependencies = [("plans", "0002_pending_mail")]

    operations = [
        migrations.RemoveConstraint("githubtoken", "githubtoken_once"),
        migrations.RemoveConstraint("githubtoken", "githubtoken_isolation"),
        migrations.RenameModel("GitHubToken", "Credential"),
        migrations.AddField(
            "credential", "service", models.TextField(default="github"), preserve_default=False
        ),
        migrations.AddConstraint(
            "credential", streams.tenancy.constraints.TeamIsolation(name="credential_isolation")
        ),
        migrations.AddConstraint(
            "credential", models.UniqueConstraint(fields=("team", "service"), name="credential_once")
        ),
    ]
