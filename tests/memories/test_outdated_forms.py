"""Each form is sent as its page wrote it, after an agent has changed a memory that it showed."""

from html.parser import HTMLParser

import pytest

from memories.actions.vouching import vouch
from streams.tenancy import writing
from tests.support.plans import signed_in


class Forms(HTMLParser):
    """The action and the fields that each button of a page sends, by the button's words."""

    def __init__(self, page):
        super().__init__()
        self.address, self.by_button, self.button = page.request["PATH_INFO"], {}, None
        self.feed(page.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        named = {given["name"]: given.get("value", "")} if "name" in given else {}
        if tag == "form":
            self.action, self.fields = given.get("action", self.address), {}
        elif tag == "input" and given.get("type") in ("hidden", "radio"):
            self.fields |= named
        elif tag == "button" and hasattr(self, "fields"):
            self.button = (self.action, self.fields | named)
            self.by_button.setdefault(given.get("title"), self.button)

    def handle_data(self, text):
        if self.button:
            self.by_button.setdefault(text.strip(), self.button)

    def handle_endtag(self, tag):
        if tag == "button":
            self.button = None


def contradict(team, owner):
    owner.call("link_memories", slug="one", relation="contradicts", target="other")


def archive(team, owner):
    owner.call("archive_memory", slug="one")


def vouch_for(team, owner):
    with writing(team.id):
        vouch(signed_in(team, "member"), "one", 2)


def find_duplicates(team, owner):
    team.work()


@pytest.mark.parametrize(
    ("page", "button", "typed", "prepare", "changed"),
    [
        ("memories/one/archive/", "Archive", {"reason": "Wrong"}, None, "one"),
        ("memories/one/refile/", "Refile", {"place": "global:"}, None, "one"),
        ("memories/one/link/", "Link", {"relation": "supersedes"}, None, "other"),
        ("memories/one/", "Vouch", {}, None, "one"),
        ("memories/one/", "Withdraw vouch", {}, vouch_for, "one"),
        ("memories/one/", "Restore", {}, archive, "one"),
        ("memories/other/", "Unlink", {}, contradict, "one"),
        ("memories/one/history/", "Restore version 1", {}, None, "one"),
        ("review/?show=contradictions", "Keep this one", {}, contradict, "other"),
        ("review/?show=contradictions", "They agree: keep both", {}, contradict, "other"),
        ("review/?show=duplicates", "They differ: keep both", {}, find_duplicates, "one"),
    ],
)
def test_it_is_refused_with_what_changed_and_can_then_be_sent_again(
    team, owner, sign_in, page, button, typed, prepare, changed
):
    owner.record(
        "Restore fails until the NuGet cache is cleared", slug="one", repository="github.com/acme/api"
    )
    owner.record(
        "Restore fails unless the NuGet cache is cleared", slug="other", repository="github.com/acme/api"
    )
    owner.call("revise_memory", slug="one", expected_version=1, tags=["ci"])
    if prepare:
        prepare(team, owner)
    person = sign_in("member")
    action, fields = Forms(person.get(f"/t/{team.slug}/{page}")).by_button[button]
    owner.call("refile_memory", slug=changed, scope="repository", repository="github.com/acme/unseen")
    events = owner.events()

    refused = person.post(action, fields | typed)

    assert (refused.status_code, "acme/unseen" in refused.text, owner.events()) == (409, True, events)
    _, fields = Forms(refused).by_button["Go ahead anyway"]
    assert [person.post(action, fields).status_code for _ in range(2)] == [302, 302]
    assert len(owner.events()) == len(events) + ("differ" not in button)
