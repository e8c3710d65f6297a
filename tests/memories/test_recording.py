from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.plans import WorkedPlan
from tests.support.teams import API

NOTE = {
    "title": "Restore needs a clean cache",
    "body": "Pass `--no-http-cache`.",
    "kind": "gotcha",
    "scope": "global",
}
# Built from parts, so that no scanner takes this file for a leak.
CLOUD_KEY = "AKIA" + "Q3ZD7TW2MXB5KH4R"


def test_a_teammate_reads_what_was_recorded_with_its_author(team, teammate):
    author = team.agent(name="laptop", session="morning")
    result = author.call("record_memory", **NOTE | {"scope": None}, tags=["nuget"], repository=API)

    memory = teammate.get(result["slug"], include_history=True)

    assert (result["slug"], result["version"]) == ("restore-needs-a-clean-cache", 1)
    assert memory.items() >= {**NOTE, "tags": ["nuget"], "scope": "repository", "repository": API}.items()
    assert (
        memory["author"].items() >= {"person": author.email, "agent": "laptop", "session": "morning"}.items()
    )
    [event] = memory["history"]
    assert (event["type"], event["origin"], event["actor"]) == (
        "MemoryRecorded",
        "asserted",
        memory["author"],
    )


def test_a_memory_with_neither_a_scope_nor_a_repository_is_refused_on_every_way_in(owner):
    note = {"title": "Mine", "body": "Text", "kind": "todo"}
    step = {"type": "MemoryRecorded", "arguments": note}

    problem = owner.refusal("record_memory", **note)

    assert (problem["status"], problem["field"]) == (422, "scope")
    assert "give a repository, or scope global" in problem["detail"]
    assert owner.request("POST", "/api/v1/memories", json=note).json() == problem
    assert owner.call("import_memories", steps=[step])["outcomes"][0]["reason"] == problem["detail"]
    assert owner.events() == []
    assert owner.get(owner.record(scope="global"))["scope"] == "global"


def test_a_plan_that_was_given_without_its_scope_is_not_dropped_in_silence(team, owner):
    WorkedPlan(team, owner, "id: a, kind: task")
    note = {"title": "Mine", "body": "Text", "kind": "todo", "plan": "ship"}

    in_repository = owner.call("record_memory", **note, repository=API)
    in_plan = owner.call("record_memory", **note, repository=API, scope="plan")

    assert in_repository["scope"] == "repository"
    assert "`plan` was not used" in in_repository["notice"]
    assert (in_plan["scope"], "notice" in in_plan) == ("plan", False)
    assert owner.refusal("record_memory", **note)["detail"].startswith("scope: must be plan")


def test_the_same_record_sent_twice_is_one_memory(owner):
    first, second = (owner.call("record_memory", **NOTE) for _ in range(2))

    assert (first["slug"], first["created"], second["created"]) == (second["slug"], True, False)
    assert len(owner.events()) == 1


@pytest.mark.parametrize("key", [None, "attempt-1"])
def test_retries_that_race_are_one_memory(owner, key):
    with ThreadPoolExecutor(8) as pool:
        slugs = set(pool.map(lambda _: owner.record(idempotency_key=key, repository=API), range(8)))

    assert len(slugs) == len(owner.events()) == 1


def test_a_retry_with_a_key_finds_its_memory_after_a_revision(owner):
    slug = owner.record(idempotency_key="k")
    owner.call("revise_memory", slug=slug, expected_version=1, body="Something else")

    assert owner.record(idempotency_key="k") == slug


def test_a_key_cannot_stand_for_two_memories_of_one_token(owner, teammate):
    owner.record("First", idempotency_key="k")

    assert owner.refusal("record_memory", **NOTE, idempotency_key="k")["field"] == "idempotency_key"
    assert teammate.record("Second", idempotency_key="k") == "second"


def test_memories_with_one_title_get_numbered_slugs_even_in_a_race(owner):
    with ThreadPoolExecutor(6) as pool:
        slugs = set(pool.map(lambda number: owner.record("Port", body=f"It is {number}"), range(12)))

    assert slugs == {"port", *(f"port-{number}" for number in range(2, 13))}


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Don't use src/cache.py", "dont-use-src-cache-py"),
        ("Café → résumé", "cafe-resume"),
        ("验证用户身份失败", "验证用户身份失败"),
        ("???", "memory"),
        ("word " * 30, "-".join(["word"] * 12)),
    ],
)
def test_a_slug_is_readable_and_finds_its_memory(owner, title, slug):
    assert owner.record(title) == slug
    assert owner.request("GET", f"/api/v1/memories/{slug}").json()["title"] == title.strip()


def test_a_chosen_slug_that_is_taken_is_refused(owner):
    owner.record("First", slug="mine")

    assert (
        owner.refusal("record_memory", **NOTE, slug="mine").items()
        >= {"status": 409, "field": "slug"}.items()
    )


@pytest.mark.parametrize("tags", ['["a","b"]', "a, b", ["A", "b", "a"]])
def test_arguments_are_taken_as_agents_send_them(owner, tags):
    memory = owner.get(owner.record(tags=tags, kind="How To", scope=None, repository=API))

    assert (memory["tags"], memory["kind"]) == (["a", "b"], "how-to")


@pytest.mark.parametrize(
    ("change", "field", "says"),
    [
        ({"title": "  "}, "title", "blank"),
        ({"title": "\u200b"}, "title", "blank"),
        ({"title": None}, "title", "required"),
        ({"title": "x" * 201}, "title", "200"),
        ({"title": 7}, "title", "string"),
        ({"body": "x" * 32_001}, "body", "32000"),
        ({"kind": "xyz"}, "kind", "'decision', 'gotcha', 'convention', 'how-to', 'reference' or 'todo'"),
        ({"tags": [str(number) for number in range(21)]}, "tags", "20"),
        ({"tags": "[broken"}, "tags", "list"),
        ({"slug": "a/b"}, "slug", "hyphens"),
        ({"scope": "repository"}, "repository", "required"),
        ({"scope": "session"}, "scope", "session"),
        ({"scope": "plan"}, "plan", "required"),
        ({"scope": "plan", "plan": "none"}, "plan", "no plan"),
        ({"scope": None, "repository": "/srv/api.git"}, "repository", "local path"),
        ({"author": "someone else"}, "author", "not an argument"),
    ],
)
def test_bad_input_is_refused_by_field_and_stores_nothing(owner, change, field, says):
    problem = owner.refusal("record_memory", **NOTE | change)

    assert problem["field"] == field
    assert says in problem["detail"]
    assert owner.events() == []


@pytest.mark.parametrize("bad", ["a\x00b", "a\ud800b"], ids=["NUL", "surrogate"])
@pytest.mark.parametrize("field", ["title", "body", "kind", "tags", "slug", "repository", "idempotency_key"])
def test_text_that_cannot_be_stored_is_refused_by_field(owner, field, bad):
    problem = owner.refusal("record_memory", **NOTE | {field: [bad] if field == "tags" else bad})

    assert (problem["status"], problem["field"]) == (422, field)


def test_text_is_stored_without_what_a_reader_cannot_see(owner):
    slug = owner.record("Two\nlines", body="\x1b[31mred\x1b[0m\r\nsafe\u202e\U000e0041 👩‍💻")

    assert owner.get(slug).items() >= {"title": "Two lines", "body": "red\nsafe 👩‍💻"}.items()


@pytest.mark.parametrize("secret", [lambda agent: CLOUD_KEY, lambda agent: agent.token])
def test_a_secret_is_refused_by_line_and_kept_nowhere(owner, caplog, secret):
    caplog.set_level("DEBUG")
    problem = owner.refusal("record_memory", **NOTE | {"body": f"To deploy,\nuse {secret(owner)}"})

    assert problem["detail"].startswith("body: line 2 ")
    assert secret(owner) not in str(problem) + caplog.text
    assert owner.events() == []


def test_a_secret_is_refused_in_every_field_that_others_read(owner):
    slug = owner.record()
    hidden = CLOUD_KEY[:8] + "\u200b" + CLOUD_KEY[8:]

    refusals = [
        owner.refusal("record_memory", **NOTE | {"title": hidden}),
        owner.refusal("record_memory", **NOTE, tags=[CLOUD_KEY]),
        owner.refusal("record_memory", **NOTE, slug=CLOUD_KEY),
        owner.refusal("revise_memory", slug=slug, expected_version=1, body=CLOUD_KEY),
        owner.refusal("archive_memory", slug=slug, reason=CLOUD_KEY),
    ]

    assert all("AWS access key" in problem["detail"] for problem in refusals)
