"""Revising a memory on a branch, merging it, and seeing which wording a reader gets."""

from stoat_client.anchors.sync import synced_checkout_name
from stoat_client.git import find_checkout
from tests.support.clones import APP, RETRY
from tests.support.teams import API

OLD, NEW = "Retry answers surrender", "Exhaustion yields failed"
DELETED = APP[: APP.index("def retry")] + APP[APP.index("def greet") :]
AGAIN = APP.replace("gave up", "stopped")


def revise(clone, title=NEW, **arguments):
    version = clone.get("retry")["version"]
    arguments = {"title": title, "body": title, "anchors": [RETRY], **arguments}
    return clone.tool("revise_memory", slug="retry", expected_version=version, **arguments)


def merge(clone, branch="feature", how="squash"):
    """As a code host does it: main has moved on, and the branch is deleted."""
    clone.switch("main")
    clone.commit({f"before-{branch}.txt": "other\n"})
    commands = {
        "merge": ["merge", "--no-ff", branch],
        "squash": ["merge", "--squash", branch],
        "rebase": ["cherry-pick", f"main..{branch}"],
    }
    clone.git(*commands[how])
    clone.push()
    clone.git("branch", "--quiet", "-D", branch)


def found(reader, query=OLD, **arguments):
    """(title, trust) of each result, for a clone or for a caller with no checkout."""
    if hasattr(reader, "tool"):
        reply = reader.tool("recall", query=query, **arguments)
    else:
        reply = reader.call("recall", query=query, repository=API, **arguments)
    return [(memory["title"], memory["trust"]) for memory in reply["results"]]


def briefed(clone):
    with clone.logged_in() as server:
        checkout = synced_checkout_name(server, find_checkout(clone.folder))
        briefing = server.call("briefing", {"repository": API, "checkout": checkout})
    return [memory["title"] for memory in briefing["memories"]]
