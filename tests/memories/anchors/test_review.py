import json

from tests.support.clones import APP, EDITED, RETRY
from tests.support.teams import API, WEB

GREET = "src/app.py#greet"
BODY = """\
`{name}` takes the row lock before it reads the balance, and waits {seconds} seconds for it. Without the lock,
two workers that handle the same webhook both see the old balance, and the customer is credited twice. We met
this in the March incident, when the provider sent each event again after a timeout.

If you see `LockNotAvailable: could not obtain lock on row`, do not raise the wait: look for a long lock
in the reporting job, which reads the same rows. Call this inside `transaction.atomic()`, and never from a
signal handler, since the lock would then outlive the request that took it."""


def handler(name, seconds, log):
    steps = "".join(
        f'    {step} = ledger.{step}_for(account, event.currency)\n    {log}("{step} of %s", account.pk)\n'
        for step in ("balance", "fees", "taxes", "refunds", "disputes", "reserve", "payout", "interest")
    )
    return f"def {name}(event):\n{steps}    return lock(event.account, wait={seconds})\n\n\n"


def item(slug, action, version=1, **more):
    return {"slug": slug, "expected_version": version, "action": action, **more}


def settle(clone, *items):
    return clone.tool("settle_memories", items=list(items))["outcomes"]


def statuses(outcomes):
    return [outcome["status"] for outcome in outcomes]


def reviewed(clone, **arguments):
    return [memory["slug"] for memory in clone.tool("review_memories", **arguments)["memories"]]


def test_thirty_stale_memories_take_four_calls_and_seventy_thousand_characters(mine):
    names = [f"apply_event_{number}" for number in range(30)]
    mine.push({f"billing/{name}.py": handler(name, 15, "log.debug") for name in names})
    for name in names:
        title = f"{name} locks the account before it reads the balance"
        mine.record(f"billing/{name}.py#{name}", title=title, body=BODY.format(name=name, seconds=15))
    waits = {name: 40 if number % 3 == 2 else 15 for number, name in enumerate(names)}
    mine.commit({f"billing/{name}.py": handler(name, waits[name], "tracer.note") for name in names})
    calls = []

    def call(tool, **arguments):
        result = mine.tool(tool, **arguments)
        calls.append(json.dumps([arguments, result], separators=(",", ":"), ensure_ascii=False))
        return result

    memories, page = [], {"next": None}
    while page["next"] or not memories:
        page = call("review_memories", after=page["next"])
        memories += page["memories"]
    items = [
        item(memory["slug"], "revise", body=memory["body"].replace("15", "40"))
        if memory["doubt"] == "high"
        else item(memory["slug"], "confirm")
        for memory in memories
    ]
    outcomes = call("settle_memories", items=items)["outcomes"]

    assert len(calls) <= 4
    assert sum(map(len, calls)) <= 70_000
    assert statuses(outcomes) == ["revised"] * 10 + ["confirmed"] * 20
    assert all("wait=40" in memory["anchors"][0]["diff"] for memory in memories[:10])
    assert reviewed(mine) == []
    assert mine.get(memories[0]["slug"])["trust"] == "trusted"


def test_a_refused_item_blocks_no_other_and_sending_twice_changes_nothing(mine, owner):
    slugs = [mine.record(RETRY, title=f"Memory {number}") for number in range(6)]
    gone = mine.record("README.md#Install", title="Gone")
    mine.push({"src/app.py": EDITED, "README.md": "# App\n"})
    items = [
        item(slugs[0], "confirm", reason="Checked."),
        item(slugs[1], "revise", title="It says failed"),
        item(slugs[2], "archive"),
        item(slugs[3], "archive", version=7),
        item(slugs[4], "revise", body=f"The token is {owner.token}"),
        item(slugs[5], "ignore"),
        item(gone, "revise", body="Other words"),
        item("unknown", "confirm"),
        {},
    ]

    first, again = settle(mine, *items), settle(mine, *items)

    assert statuses(first) == statuses(again) == ["confirmed", "revised", "archived", *["refused"] * 6]
    assert [outcome["version"] for outcome in first[:3] + again[:3]] == [2] * 6
    assert "the current version is 1" in first[3]["detail"]
    assert "README.md#Install" in first[6]["detail"]
    assert reviewed(mine) == [gone, *slugs[3:]]
    assert statuses(settle(mine, item(gone, "revise", anchors=["README.md"]))) == ["revised"]
    assert "at most 50" in mine.refusal("settle_memories", items=[{}] * 51)
    assert "after" in mine.refusal("review_memories", after="nonsense")


def test_a_confirmation_or_a_revision_applies_only_to_the_code_that_was_shown(mine):
    slugs = [mine.record(RETRY, GREET, title=f"Memory {number}") for number in range(2)]
    items = [item(slugs[0], "confirm"), item(slugs[1], "revise", body="It says failed.")]
    mine.write({"src/app.py": EDITED})
    reviewed(mine)
    mine.write({"src/app.py": EDITED.replace("Hello", "Hi")})

    assert ["changed since it was shown" in outcome["detail"] for outcome in settle(mine, *items)] == [
        True
    ] * 2

    reviewed(mine)
    mine.write(
        {"src/app.py": "# Greetings\n" + EDITED.replace("Hello", "Hi").replace('"failed"', "'failed'")}
    )
    assert statuses(settle(mine, *items)) == ["confirmed", "revised"]


def test_settling_on_a_branch_waits_for_the_merge_and_can_be_sent_twice(mine, theirs):
    revised, archived = (mine.record(RETRY, title=f"Memory {number}") for number in range(2))
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    items = [item(revised, "revise", title="It says failed"), item(archived, "archive")]

    first, again = settle(mine, *items), settle(mine, *items)

    assert statuses(first) == statuses(again) == ["revised", "archived"]
    assert all("merged" in outcome["detail"] for outcome in first)
    assert (reviewed(mine), mine.get(revised)["trust"]) == ([], "trusted")
    assert (theirs.get(revised)["title"], theirs.get(archived)["archived"]) == ("Memory 0", False)
    mine.write({"src/app.py": APP.replace("gave up", "stopped")})
    [memory] = mine.tool("review_memories", mine=True)["memories"]
    assert (memory["title"], '-    return "failed"' in memory["anchors"][0]["diff"]) == (
        "It says failed",
        True,
    )
    assert statuses(settle(mine, item(revised, "confirm", memory["version"]))) == ["confirmed"]


def test_what_another_session_was_shown_does_not_count(mine):
    slug = mine.record(RETRY)
    for session, word in (("first", "failed"), ("second", "stopped")):
        mine.write({"src/app.py": APP.replace("gave up", word)})
        mine.environment["STOAT_SESSION"] = session
        reviewed(mine)
    mine.environment["STOAT_SESSION"] = "first"

    assert statuses(settle(mine, item(slug, "confirm"))) == ["refused"]
    mine.get(slug)
    assert statuses(settle(mine, item(slug, "confirm"))) == ["confirmed"]


def test_mine_is_what_this_branch_and_its_edits_made_stale(mine, theirs):
    pulled, committed, edited = (mine.record(place, title=place) for place in ("README.md", RETRY, GREET))
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    theirs.push({"README.md": "Other\n"})
    mine.git("pull", "--quiet", "--no-rebase", "--no-edit", "origin", "main")
    mine.write({"src/app.py": EDITED.replace("Hello", "Hi")})

    assert set(reviewed(mine)) == {pulled, committed, edited}
    assert set(reviewed(mine, mine=True)) == {committed, edited}


def test_without_a_client_the_default_branch_is_reviewed_and_only_confirming_is_refused(mine, team, owner):
    low, high = mine.record(RETRY, title="A failing action is tried again"), mine.record("README.md#Install")
    mine.push({"src/app.py": EDITED, "README.md": "# App\n"})
    mine.sync()
    team.work()

    review = owner.call("review_memories", repository=API)
    assert [(memory["slug"], memory["doubt"]) for memory in review["memories"]] == [
        (high, "high"),
        (low, "low"),
    ]
    assert owner.call("review_memories", after=f"0-{high}")["memories"] == review["memories"][1:]
    assert team.agent(repositories=[WEB]).call("review_memories")["memories"] == []
    items = [item(low, "confirm"), item(low, "revise", body="Other words"), item(high, "archive")]
    outcomes = owner.call("settle_memories", items=items)["outcomes"]

    assert statuses(outcomes) == ["refused", "revised", "archived"]
    assert "No new baseline" in outcomes[1]["detail"]


def test_a_person_confirms_revises_archives_and_skips(mine):
    slugs = [mine.record(RETRY, title=f"Memory {number}") for number in range(4)]
    mine.push({"src/app.py": EDITED})
    editor = "sed -i.bak 1s/Memory/Note/"

    done = mine.stoat("review", stdin="d\nc\nr\na\nUnused.\ns\n", GIT_EDITOR=editor)

    assert '+    return "failed"' in done.stdout
    assert done.stdout.endswith("3 settled, 1 still stale.\n")
    confirmed, revised, archived, skipped = map(mine.get, slugs)
    assert (confirmed["trust"], archived["archived"], skipped["trust"]) == ("trusted", True, "stale")
    assert (revised["title"], revised["body"], revised["trust"]) == ("Note 1", "Note 1", "trusted")
