import pytest

from tests.support.teams import API, WEB


@pytest.fixture
def act(team, sign_in):
    """Sends the bar from page 2 of a filtered list, and returns what the person is then told."""
    client, page = sign_in("member"), f"/t/{team.slug}/memories/?kind=gotcha&page=2"

    def send(action, ticked, **fields):
        form = {"action": action, "ticked": ticked, **fields}
        response = client.post(f"/t/{team.slug}/memories/-/bulk/", form, HTTP_REFERER=page, follow=True)
        assert response.redirect_chain == [(page, 302)]
        return [str(message) for message in response.context["messages"]]

    return send


def test_each_action_changes_all_that_are_ticked_and_does_nothing_more_when_sent_again(act, owner):
    owner.call("register_repository", repository=WEB)
    slugs = [owner.record(title, repository=API, tags=["old"]) for title in ("One", "Two")]
    untouched = owner.record("Three")
    steps = [
        ("tag", {"tags": "CI, slow"}, "Tagged", "tags", ["old", "ci", "slow"]),
        ("untag", {"tags": "#old"}, "Removed the tags from", "tags", ["ci", "slow"]),
        ("refile", {"place": f"repository:{WEB}"}, "Refiled", "repository", WEB),
        ("archive", {}, "Archived", "archived", True),
        ("restore", {}, "Restored", "archived", False),
    ]
    for version, (action, fields, said, name, value) in enumerate(steps, 1):
        for _ in range(2):
            assert act(action, [f"{slug}@{version}" for slug in slugs], **fields) == [f"{said} 2 memories."]
        assert [(one[name], one["version"]) for one in map(owner.get, slugs)] == [(value, version + 1)] * 2
    assert owner.get(untouched)["version"] == 1


def test_what_changed_or_is_refused_is_left_alone_and_named_while_the_rest_go_ahead(act, owner):
    changed, fine = owner.record("Changed"), owner.record("Fine")
    fixed, full = owner.record("Fixed", immutable=True), owner.record("Full", tags=list(map(str, range(20))))
    private = owner.record("Private", scope="personal")
    owner.call("revise_memory", slug=changed, expected_version=1, body="Newer")

    said = act("tag", [f"{slug}@1" for slug in (changed, fine, fixed, full, private)], tags="ci")

    assert said[:2] == ["Tagged 1 memory.", "Left alone: changed. It changed after you saw it."]
    reasons = {fixed: "immutable", full: "at most 20", private: "no memory"}
    for (slug, reason), message in zip(reasons.items(), said[2:], strict=True):
        assert message.startswith(f"Left alone: {slug}.")
        assert reason in message
    assert ["ci" in owner.get(slug)["tags"] for slug in (changed, fine, fixed, private)] == [0, 1, 0, 0]


def test_a_move_to_personal_scope_and_back_is_made_once_when_sent_twice(act, teammate):
    slug = teammate.record("Mine")
    for _ in range(2):
        assert act("refile", [f"{slug}@1"], place="personal:") == ["Refiled 1 memory."]
    [personal] = teammate.call("recall")["results"]
    for _ in range(2):
        assert act("refile", [f"{personal['slug']}@1"], place="global:") == ["Refiled 1 memory."]
    assert [one["scope"] for one in teammate.call("recall")["results"]] == ["global"]


def test_bad_input_changes_nothing_and_names_the_cause(act, owner):
    ticked = [f"{owner.record()}@1"]
    for action, given, fields, cause in [
        ("archive", [], {}, "Tick from 1 to 100"),
        ("archive", [*ticked, *(f"other-{number}@1" for number in range(100))], {}, "Tick from 1 to 100"),
        ("archive", [*ticked, "other@x"], {}, "Version"),
        ("archive", [*ticked, "a\0b@1"], {}, "NUL"),
        ("tag", ticked, {"tags": " "}, "type the tags"),
        ("tag", ticked, {"tags": "x" * 65}, "at most 64"),
        ("refile", ticked, {}, "Choose where"),
        ("erase", ticked, {}, "not one of the available"),
    ]:
        [said] = act(action, given, **fields)
        assert cause in said
    assert len(owner.events()) == 1
