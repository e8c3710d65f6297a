from memories.anchors.models import Anchor, AnchorBlobs
from stoat_client.anchors.baselines import hash_anchors
from stoat_client.git import find_checkout
from streams.models import Event
from streams.tenancy import in_team
from tests.stoat_server.administration.test_redaction import redact
from tests.support.teams import API

SECRET = "zqhjkmnpqrtvwx"


def test_redaction_reaches_what_clients_added_later_and_keeps_the_rest(team, admin, owner, make_checkout):
    checkout = make_checkout(owner, {"app.py": f"def {SECRET}():\n    return 1\n", "notes.md": "Notes\n"})
    place = {"repository": API, "commit": checkout.git("rev-parse", "HEAD")}
    taken = owner.record(f"Taken with {SECRET}", slug="taken", anchors=["notes.md"], **place)
    failed = owner.record("Failed", anchors=[f"app.py#{SECRET[:-1]}"], **place)
    hashes = hash_anchors(find_checkout(checkout.folder), ["app.py"])
    del hashes["baselines"][0]["anchors"][0]["fingerprints"]["blobs"]
    older = owner.record("Older", repository=API, **hashes)
    checkout.call("get_memory", slug=taken)
    assert SECRET in owner.get(failed)["anchors"][0]["problem"]
    with in_team(team.id):
        assert AnchorBlobs.objects.count() == 1

    redact(admin, secret=SECRET)

    assert "Nearest: REDACTED" in owner.get(failed)["anchors"][0]["problem"]
    assert checkout.call("get_memory", slug=taken)["trust"] == "trusted"
    for slug in (taken, failed, older):
        redact(admin, slug=slug)
    with in_team(team.id):
        assert [event.text for event in Event.objects.filter(type__startswith="Baseline")] == [None, None]
        assert not Anchor.objects.exists()
        assert not AnchorBlobs.objects.exists()
