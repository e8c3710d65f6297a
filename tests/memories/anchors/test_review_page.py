import re

import pytest

from memories.review.code_hosts import pages_of
from tests.support.clones import APP, EDITED, RETRY
from tests.support.teams import API


@pytest.fixture
def person(sign_in):
    return sign_in("member")


@pytest.fixture
def site(team):
    return f"/t/{team.slug}"


def card(page, slug):
    return page.text.partition(f'id="review-{slug}"')[2].partition("</section>")[0]


def test_a_drifted_card_says_what_changed_and_offers_only_steps_that_work(
    team, owner, mine, person, sign_in, site
):
    start = mine.git("rev-parse", "HEAD")
    mine.record(RETRY, title="Retry is synchronous", slug="low")
    mine.record("src/app.py#greet", title="Greetings are in English", slug="lost")
    mine.record("src/app.py#greet", title="Greetings stay short", slug="sealed", immutable=True)
    drifted_at = mine.push({"src/app.py": EDITED.partition("\n\ndef greet")[0]})
    mine.sync()
    team.work()
    tip = mine.push({"other.txt": "unrelated"})
    mine.sync()
    team.work()

    page = person.get(f"{site}/review/")

    assert [row.slug for row, _ in page.context["rows"]][-1] == "low"
    assert "low doubt" in card(page, "low")
    assert "high doubt" in card(page, "lost")
    assert "src/app.py#greet is missing" in card(page, "lost")
    for path in (f"commit/{drifted_at}", f"compare/{start}...{drifted_at}", f"commits/{tip}/src/app.py"):
        assert f'href="https://{API}/{path}"' in card(page, "low")
    steps = ("Supersede", "Edit", "Archive", "Vouch", "stoat confirm", "stoat review")
    offered = {
        slug: [step for step in steps if step in card(page, slug)] for slug in ("low", "lost", "sealed")
    }
    assert offered == {
        "low": ["Supersede", "Edit", "Archive", "stoat confirm"],
        "lost": ["Supersede", "Archive", "stoat review"],
        "sealed": ["Supersede", "Archive"],
    }
    command = re.search(r"stoat (confirm low [^<]+)", card(page, "low"))[1].split()
    owner.call("revise_memory", slug="low", expected_version=1, title="Retry is not what was shown")
    assert "Read it again" in mine.stoat(*command).stderr
    team.work()
    for_a_viewer = card(sign_in("viewer").get(f"{site}/review/"), "low")
    assert ([step for step in steps if step in for_a_viewer], drifted_at in for_a_viewer) == ([], True)


def test_a_branchs_commit_is_not_compared_since_it_may_never_have_been_pushed(team, mine, person, site):
    mine.branch("notes")
    local = mine.commit({"notes.txt": "local"})
    slug = mine.record(RETRY)
    mine.switch("main")
    mine.push({"src/app.py": EDITED})
    mine.sync()
    team.work()

    shown = card(person.get(f"{site}/review/"), slug)

    assert ("History of src/app.py" in shown, local in shown) == (True, False)


def test_superseding_replaces_a_memory_once_however_often_it_is_sent(team, owner, mine, person, site):
    mine.record(RETRY, "src/app.py#greet", title="Retry says gave up", slug="old", tags=["retry"])
    mine.push({"src/app.py": EDITED.partition("\n\ndef greet")[0]})
    mine.sync()
    team.work()
    address = f"{site}/memories/old/supersede/?review=drifted&page=3&version=1"
    shown = person.get(address).context["form"].initial
    assert (shown["anchors"], shown["place"], shown["tags"]) == (RETRY, f"repository:{API}", "retry")
    assert "says the same" in person.post(address, shown).text.lower()

    sent = [person.post(address, shown | {"title": "Retry says failed"}) for _ in range(2)]
    rival = person.post(address, shown | {"title": "Retry says something else"})

    assert [response.url for response in sent] == [f"{site}/review/?show=drifted&page=3"] * 2
    assert ("already superseded" in rival.text, "something else" in rival.text) == (True, True)
    assert [memory["slug"] for memory in owner.call("recall", repository=API)["results"]] == [
        "retry-says-failed"
    ]
    assert person.get(f"{site}/review/").context["counts"]["drifted"] == 0
    mine.sync()
    assert mine.get("retry-says-failed")["trust"] == "trusted"


def test_a_memory_that_was_confirmed_meanwhile_is_not_superseded_unseen(owner, mine, person, site):
    mine.record(RETRY, slug="old")
    address = f"{site}/memories/old/supersede/?version=1"
    mine.push({"src/app.py": APP.replace("done", "ok")})
    mine.tool("confirm_memory", slug="old")
    shown, events = person.get(address).context["form"].initial, owner.events()

    refused = person.post(address, shown | {"title": "Retry says ok"})

    assert (refused.status_code, "Retry says ok" in refused.text, owner.events()) == (409, True, events)


@pytest.mark.parametrize(
    ("repository", "compare", "history"),
    [
        ("github.example.com/a/b", "/a/b/compare/1...2", "/a/b/commits/2/x%20y/%3F.py"),
        ("gitlab.com/a/sub/b", "/a/sub/b/-/compare/1...2", "/a/sub/b/-/commits/2/x%20y/%3F.py"),
        ("bitbucket.org/a/b", "/a/b/branches/compare/2%0D1#diff", "/a/b/history-node/2/x%20y/%3F.py"),
        ("git.example.com/a/b", "/a/b/compare/1...2", "/a/b/commits/commit/2/x%20y/%3F.py"),
        (
            "dev.azure.com/a/my app/b",
            "/a/my%20app/_git/b/branchCompare?baseVersion=GC1&targetVersion=GC2&_a=files",
            "/a/my%20app/_git/b?path=/x%20y/%3F.py&version=GC2&_a=history",
        ),
    ],
)
def test_each_code_host_gets_its_own_form_of_link(settings, repository, compare, history):
    settings.CODE_HOSTS = {"git.example.com": "gitea"}
    pages, host = pages_of(repository), "https://" + repository.partition("/")[0]

    assert (pages.compare("1", "2"), pages.file_history("x y/?.py", "2")) == (host + compare, host + history)


@pytest.mark.parametrize(
    "repository", ["git.example.com/a/b", "bitbucket.example.com/a/b", "github/a/b", "a/b"]
)
def test_a_host_of_unknown_kind_gets_no_link(repository):
    assert pages_of(repository) is None
