"""Anchors with conditions, and the uses that an anchor follows, through clients and the server."""

from memories.anchors.models import Anchor
from stoat_client.anchors import staleness
from stoat_client.anchors.baselines import hash_anchors
from stoat_client.anchors.sync import sync
from stoat_client.fingerprints import Baseline
from stoat_client.git import find_checkout
from stoat_client.hooks.messages import memory_entry
from stoat_server.administration.redaction.preview import preview_redaction
from stoat_server.administration.redaction.request import request_redaction
from streams.models import Event
from streams.tenancy import in_team, writing
from tests.memories.anchors.test_file_hashes import push, states
from tests.support.clones import APP, EDITED, RETRY, state

CALLS = f"{RETRY} contains action(attempt)"
CLIENT = "from src.limits import TIMEOUT\n\n\ndef wait():\n    return TIMEOUT\n"


def anchor(clone, slug):
    [shown] = clone.get(slug)["anchors"]
    return shown


def test_a_quotation_holds_through_edits_and_a_move_until_its_code_goes(mine, owner):
    slug = mine.record(CALLS, title="The action is given its attempt")
    mine.push({"src/app.py": EDITED})
    for shown in (anchor(mine, slug), *owner.get(slug)["anchors"]):
        assert (shown["state"], shown["reason"], shown["changed_around"]) == ("valid", None, True)

    mine.git("mv", "src/app.py", "src/core.py")
    moved = CALLS.replace("app", "core")
    assert (mine.state(slug), anchor(mine, slug)["moved_to"]) == ("moved", moved)
    mine.tool("confirm_memory", slug=slug)
    assert (anchor(mine, slug)["target"], "changed_around" in anchor(mine, slug)) == (moved, False)

    mine.push()
    mine.push({"src/core.py": EDITED.replace("action(attempt)", "action()")})
    memory = mine.get(slug)
    assert (memory["trust"], memory["doubt"]) == ("stale", "high")
    assert memory["doubt_cause"] == owner.get(slug)["doubt_cause"] == f"{moved} no longer holds"
    assert "+        if action():" in memory["anchors"][0]["diff"]
    assert "does not hold" in mine.refusal("confirm_memory", slug=slug)


def test_a_quotation_is_followed_into_a_helper_or_a_renamed_symbol_but_not_to_other_code(mine):
    save = "def save(rows):\n    check(rows)\n    write(rows, sync=True)\n    return len(rows)\n"
    other = "def flush(): write([], sync=True)\nLATEST = 'v-2024'\n"
    mine.commit({"db.py": save + other})
    quoted = "db.py#save contains sync=True"
    slugs = [
        mine.record(quoted, title="Rows reach the disk at once"),
        mine.record(quoted, title="`save` is durable"),
        mine.record("db.py#LATEST contains 'v-2024'", title="The format is from 2024"),
    ]

    def places(code):
        mine.write({"db.py": code})
        return [(one["state"], one["moved_to"]) for one in (anchor(mine, slug) for slug in slugs)]

    helper = "def save(rows): _put(rows)\ndef _put(rows): write(rows, sync=True)\n"
    assert places(helper + other)[:2] == [("moved", quoted.replace("save", "_put"))] * 2
    assert places(helper.replace(": _put", ": put") + other)[0] == ("changed", None)
    assert places("def save(rows): flush()\n" + other)[0] == ("changed", None)
    listed = "ALL = ['v-2024', 'v-2025']\nLATEST = ALL[-1]\n"
    assert places(save.replace("save", "store") + listed) == [
        ("moved", quoted.replace("save", "store")),
        ("missing", None),
        ("changed", None),
    ]


def test_a_quotation_follows_a_symbol_that_was_renamed_and_moved_but_not_to_a_copy(mine):
    save = "def save(rows):\n    check(rows)\n    write(rows, sync=True)\n    return len(rows)\n"
    wait = "def wait(job):\n    start(job)\n    poll(job, every=5)\n    return job\n"
    mine.commit({"db.py": save + wait, "old.py": save.replace("save", "dump"), "twin.py": wait})
    slugs = [
        mine.record("db.py#save contains sync=True", title="Rows reach the disk at once"),
        mine.record("db.py#save contains sync=True", title="`save` is durable"),
        mine.record("db.py#wait contains every=5", title="Jobs are polled"),
    ]
    mine.write({"db.py": "", "old.py": "A = 1\n" + save.replace("save", "dump")})
    assert mine.state(slugs[0]) == "missing"

    mine.write({"new.py": save.replace("save", "store") + wait.replace("wait", "watch"), "twin.py": ""})
    assert [mine.state(slug) for slug in slugs] == ["moved", "missing", "missing"]
    assert anchor(mine, slugs[0])["moved_to"] == "new.py#store contains sync=True"


def test_a_quoted_anchor_follows_only_the_uses_that_its_memory_plainly_means(mine):
    code = (
        "VERBS = ['get', 'put']\nSAFE = ['get']\nWAIT = 5 * 60\ndef sign(): pass\n"
        "def read(): open(mode='r')\n"
        "def send(verb):\n    sign(VERBS, WAIT, read())\n    return verb in SAFE\n"
    )
    mine.commit({"a.py": code})
    text = "Only `get` is sent, after `sign` and `read`, for five minutes"

    def followed(*anchors):
        with mine.logged_in():
            hashed = hash_anchors(find_checkout(mine.folder), anchors, text=text)
        baseline = Baseline.from_json(hashed["baselines"][0]["anchors"][0]["fingerprints"])
        return {used.name for used in baseline.follows}

    assert followed("a.py#send") == {"VERBS", "SAFE", "WAIT", "sign", "read"}
    assert followed("a.py#send contains in SAFE", "a.py#read contains mode='r'") == {"SAFE", "WAIT", "sign"}


def test_conditions_on_files_are_found_by_path_and_judged_in_a_listing(mine, owner):
    anchors = ["src/app.py lacks https://a.io/*", "src/old.py is absent"]
    slugs = [mine.record(one, title=f"Note {number}") for number, one in enumerate(anchors)]
    for path, slug in zip(["src/app.py", "src/old.py"], slugs, strict=True):
        assert [found["slug"] for found in mine.tool("recall", path=path)["results"]] == [slug]
    assert states(owner, push(mine), *slugs) == ["valid", "not_listed"]
    assert states(owner, push(mine, whole=True), *slugs) == ["valid", "valid"]

    mine.commit({"src/app.py": APP + "URL = 'https://a.io/*'\n", "src/old.py": "x = 1\n"})
    assert states(owner, push(mine, whole=True), *slugs) == ["file_changed", "changed"]
    assert anchor(mine, slugs[1])["diff"] == "src/old.py now exists."
    with mine.logged_in() as server:
        stale = staleness.check(server, find_checkout(mine.folder), "origin/main")["stale"]
    assert [memory["anchors"][0]["path"] for memory in stale] == ["src/app.py", "src/old.py"]


def test_a_condition_that_only_a_branch_meets_awaits_its_merge(mine, theirs):
    old = mine.record(f"{RETRY} contains gave up", title="It says that it gave up")
    mine.branch("work")
    mine.git("rm", "--quiet", "README.md")
    mine.commit({"src/app.py": EDITED})
    new = [mine.record(one, title=one) for one in (f"{RETRY} lacks gave up", "README.md is absent")]
    mine.tool("archive_memory", slug=old, reason="It says failed now")
    assert [theirs.state(slug) for slug in (old, *new)] == ["valid", "awaiting_merge", "awaiting_merge"]
    assert not theirs.get(old)["archived"]

    mine.git("push", "--quiet", "origin", "work:main")
    theirs.pull()
    assert [theirs.state(slug) for slug in new] == ["valid", "valid"]
    assert theirs.get(old)["archived"]


def test_what_does_not_hold_or_quotes_a_secret_is_refused_and_a_heading_is_still_a_heading(mine, owner):
    mine.commit({"doc.md": "# What it contains now\n\nAll.\n"})
    refused = {
        f"{RETRY} contains sleep(": "does not hold",
        "README.md is absent": "does not hold",
        "src is absent": "does not hold",
        f"{RETRY} lacks {owner.token}": "secret",
    }
    for one, why in refused.items():
        assert why in mine.refusal("record_memory", title="No", body="No", kind="gotcha", anchors=[one])

    slug = mine.record("doc.md#What it contains now")
    mine.commit({"doc.md": "# What it contains now\n\nNone.\n"})
    assert "+None." in anchor(mine, slug)["diff"]


def test_a_client_takes_a_condition_s_baseline_at_a_named_commit(mine, owner):
    mine.sync()
    where = {"repository": find_checkout(mine.folder).repository, "commit": mine.git("rev-parse", "HEAD")}
    mine.record(RETRY)
    arguments = {"title": "Late", "body": "Late", "kind": "gotcha", "anchors": [CALLS, "no.py is absent"]}
    slug = owner.call("record_memory", **arguments, **where)["slug"]
    mine.sync()
    assert mine.get(slug)["trust"] == "trusted"


def test_a_client_that_knows_no_conditions_cannot_read_their_baselines(mine):
    with mine.logged_in():
        [baseline] = hash_anchors(find_checkout(mine.folder), [CALLS, "no.py is absent"])["baselines"]
    assert not any("file" in taken["fingerprints"] for taken in baseline["anchors"])


def test_a_client_that_knows_no_conditions_is_given_only_places_to_check(mine, owner):
    mine.record("README.md lacks https://a.io/")
    mine.write({"README.md": "https://a.io/"})
    with mine.logged_in() as server:
        checkout = sync(server, find_checkout(mine.folder)).name
    [memory] = owner.call("list_stale", checkout=checkout)["memories"]
    assert memory["anchors"][0]["target"] == "README.md"


def test_conditions_and_followed_uses_survive_an_export(mine, make_clone, make_team, tmp_path):
    slug = mine.record(CALLS, "no.py is absent", title="It stops at LIMIT")
    other = make_clone(make_team().owner)
    mine.stoat("export", tmp_path / "all.jsonl")
    assert other.stoat("import", tmp_path / "all.jsonl").returncode == 0
    other.write({"src/app.py": EDITED})
    assert other.get(slug)["trust"] == "trusted"
    other.write({"src/app.py": APP.replace("= 3", "= 5"), "no.py": "x = 1"})
    assert [shown["state"] for shown in other.get(slug)["anchors"]] == ["changed", "changed"]


def test_a_quotation_can_be_redacted(mine, team, owner):
    slug = mine.record(f"{RETRY} lacks zq_private_host")
    with writing(team.id):
        receipt = preview_redaction(team.operator, secret="zq_private_host").receipt
        request_redaction(team.operator, "Leaked", secret="zq_private_host", receipt=receipt)
    team.work()
    with in_team(team.id):
        assert "zq_" not in str([*Anchor.objects.values(), *Event.objects.values()])
    assert owner.get(slug)["anchors"][0]["target"] == f"{RETRY} lacks REDACTED"


def test_the_reply_offers_narrower_anchors_than_a_large_file(mine):
    mine.commit({"src/app.py": APP + "# Filler\n" * 50})
    arguments = {"title": "`retry` gives up", "body": "It does.", "kind": "gotcha"}
    notice = mine.tool("record_memory", **arguments, anchors=["src/app.py", "README.md"])["notice"]
    assert f"revise its anchors to {RETRY} or src/app.py contains" in notice
    assert "README" not in notice

    mine.commit({"long.py": "def run():\n" + "    step()\n" * 40})
    assert (
        "long.py#run has 41 lines"
        in mine.tool("record_memory", **arguments, anchors=["long.py#run"])["notice"]
    )


def test_a_constant_that_the_memory_mentions_makes_it_stale_even_from_another_file(mine, theirs, owner):
    mine.push({"src/limits.py": "TIMEOUT = 30\n", "src/client.py": CLIENT})
    by_value = mine.record("src/client.py#wait", title="The default is 30")
    by_name = mine.record(RETRY, title="It stops at LIMIT")
    unnamed = mine.record(RETRY, title="A failing action is run again")
    mine.branch("work")
    mine.commit({"src/limits.py": "TIMEOUT = 60\n"})
    assert states(owner, push(mine, whole=True), by_value) == ["file_changed"]
    memory = mine.get(by_value)
    assert (memory["trust"], memory["doubt"]) == ("stale", "high")
    assert memory["anchors"][0]["changed_uses"] == ["src/limits.py#TIMEOUT"]
    assert "+TIMEOUT = 60" in memory["anchors"][0]["diff"]

    mine.commit({"src/app.py": APP.replace("= 3", "= 5")})
    assert [mine.state(slug) for slug in (by_name, unnamed)] == ["changed", "valid"]
    entry = memory_entry(mine.get(unnamed), 100)
    assert "LIMIT" in entry
    assert "its code is unchanged;" not in entry + ";"
    assert f"valid: {RETRY}; it uses LIMIT, which changed" in mine.stoat("check").stdout

    item = {"slug": by_value, "action": "revise", "expected_version": 1, "title": "The default is 60"}
    mine.tool("settle_memories", items=[item])
    mine.tool("confirm_memory", slug=by_name)
    theirs.pull()
    read = [clone.get(by_value) for clone in (mine, theirs)]
    assert [(one["title"][-2:], state(one)) for one in read] == [("60", "valid"), ("30", "valid")]
    assert [clone.state(by_name) for clone in (mine, theirs)] == ["valid", "valid"]
    mine.commit({"src/limits.py": "TIMEOUT = 90\n", "src/app.py": APP.replace("= 3", "= 7")})
    assert [mine.state(slug) for slug in (by_value, by_name)] == ["changed", "changed"]


IMPORTS = {
    "py/a.py": "from . import limits as caps\ndef f(): return caps.MAX + OTHER",
    "py/limits.py": "MAX = 30\nOTHER = 30",
    "py/b.py": "from py.conf import (\n  size as get,\n)\ndef f(): return get()",
    "py/conf/__init__.py": "from .sizes import size",
    "py/conf/sizes.py": "def size():\n    return 30",
    "ts/a.ts": "import { MAX } from './limits'\nexport function f() { return MAX }",
    "ts/limits.ts": "export const MAX = 30",
    "go/a.go": "package a\nfunc f() int { return maxRows }",
    "go/b.go": "package a\nconst maxRows = 30",
    "java/A.java": "class A { int f() { return Limits.MAX; } }",
    "java/Limits.java": "class Limits { static final int MAX = 30; }",
    "rs/a.rs": "use crate::limits::MAX;\nfn f() -> u32 { MAX }",
    "rs/limits.rs": "pub const MAX: u32 = 30;",
}


def test_imports_are_followed_in_each_language(mine):
    mine.commit(IMPORTS)
    expected = {
        "py/a.py#f": "py/limits.py#MAX",
        "py/b.py#f": "py/conf/sizes.py#size",
        "ts/a.ts#f": "ts/limits.ts#MAX",
        "go/a.go#f": "go/b.go#maxRows",
        "java/A.java#A.f": "java/Limits.java#Limits.MAX",
        "rs/a.rs#f": "rs/limits.rs#MAX",
    }
    with mine.logged_in():
        hashed = hash_anchors(find_checkout(mine.folder), list(expected), text="The size is 30")
    baselines = [Baseline.from_json(taken["fingerprints"]) for taken in hashed["baselines"][0]["anchors"]]
    assert [[str(used.target) for used in one.follows] for one in baselines] == [
        [one] for one in expected.values()
    ]


def test_a_released_baseline_is_valid_after_its_types_are_respelt(mine):
    code = "from typing import Optional\ndef f(a: Optional[str]): pass\n"
    mine.commit({"a.py": code})
    with mine.logged_in():
        hashed = hash_anchors(find_checkout(mine.folder), ["a.py#f"])
    stored = hashed["baselines"][0]["anchors"][0]["fingerprints"]
    stored["fingerprint"] = stored["fingerprint"].rpartition(":")[0]
    del stored["blobs"], stored["earlier_blobs"]
    slug = mine.record("a.py#f", baselines=hashed["baselines"])
    for spelling, expected in (("str | None", "valid"), ("str", "changed")):
        mine.commit({"a.py": f"def f(a: {spelling}): pass\n"})
        assert mine.state(slug) == expected


def test_a_new_folder_or_a_new_override_makes_a_memory_stale_until_it_goes(mine):
    mine.commit({"web/package.json": '{"dependencies": {"react": "^18.2.0"}}'})
    slugs = [
        mine.record("vendor is absent", title="Nothing is vendored"),
        mine.record("web/package.json#react contains 18.*", title="The site is on React 18"),
    ]
    assert [mine.state(slug) for slug in slugs] == ["valid", "valid"]

    mine.write({"vendor/a.js": "1", "package.json": '{"overrides": {"react": "19.0.0"}}'})
    assert [mine.state(slug) for slug in slugs] == ["changed", "changed"]
    assert anchor(mine, slugs[1])["changed_uses"] == ["package.json#overrides.react"]
    assert "19.0.0" in anchor(mine, slugs[1])["diff"]

    mine.git("clean", "-fd")
    assert [mine.state(slug) for slug in slugs] == ["valid", "valid"]
