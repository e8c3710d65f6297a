from django.db import migrations

NEW_NAMES = {
    "Entry": "IndexedMemory",
    "Block": "IndexBlock",
    "Section": "SectionEmbedding",
    "Finding": "AnchorFinding",
    "Verdict": "CachedTrust",
    "TrustTally": "DailyTrustCount",
    "Resemblance": "DuplicatePair",
}


class Migration(migrations.Migration):
    """Renames models. Their tables keep their names."""

    dependencies = [("memories", "0009_verdict_without_key")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable(old, f"memories_{old.lower()}"),
                migrations.RenameModel(old, new),
            ]
        )
        for old, new in NEW_NAMES.items()
    ]
