import json

import pytest

from memories.review.queries import review_lists
from stoat_client.anchors.mentions import Mentions
from stoat_client.fingerprints import Source
from stoat_client.fingerprints.quotations import nearly_holds
from streams.tenancy import in_team
from tests.support.clones import APP, EDITED, RETRY

FIVE_TIMES = APP.replace("range(LIMIT)", "range(5)")


def doubt(memory):
    return memory.get("doubt"), memory.get("doubt_cause")


@pytest.mark.parametrize(
    ("text", "code", "path", "found"),
    [
        ("Waits 30s, then calls reconnect", "sleep(30)\nreconnect()", "a.py", {"30", "reconnect"}),
        ("It tries three times", "for _ in range(3): pass", "a.py", {"three"}),
        ("Batches hold 10,000 rows", "SIZE = 10_000", "a.py", {"10,000"}),
        ("Sessions live in Redis", 'BACKEND = "redis"', "a.py", {"Redis"}),
        ("It fails with: pool is empty", 'raise Error("pool is empty")', "a.py", {"pool is empty"}),
        ("Set maxAge, for the cache", "// maxAge\n/* cache */ for (;;) {}", "a.ts", set()),
        ("The cache is slow", 'log("the cache warmed up")  # cache', "a.py", set()),
        ("It sorts by rank", 'def f():\n    """It sorts by rank"""', "a.py", set()),
        ("Log in first, or the request has no result", "result = log(request).first()", "a.py", set()),
        ("A late reply gets a second attempt", "for attempt in tries:\n    reply = ask()", "a.py", set()),
        ("`reply` may be empty", "def ask():\n    reply = send()", "a.py", {"reply"}),
        ("The timeout is optional", "def ask(timeout):\n    timeout = timeout or 1", "a.py", {"timeout"}),
        ("Never use `with` here", "with lock: pass", "a.py", {"with"}),
        ("Steps:\n1. Run it with NO_COLOR", "1. Run `NO_COLOR=yes make` first", "a.md", {"NO_COLOR"}),
    ],
)
def test_names_and_values_are_mentions_and_ordinary_words_are_not(text, code, path, found):
    assert Mentions(text).found_in(code, path) == found


def test_strictly_a_plain_word_must_be_called_or_a_whole_string():
    mentions = Mentions("Chrome 107 takes the lock in Redis, then will reconnect")
    code = 'run(lock=True, store="redis", at="chrome107"); reconnect()'
    assert mentions.found_in(code, "a.py", strictly=True) == {"107", "Redis", "reconnect"}


def test_doubt_is_low_if_a_followed_list_only_grew_or_a_value_went_into_a_helper(mine):
    code = "SAFE = [\n    'HOME',\n]\ndef env(): return pick(SAFE)\ndef wait(): sleep(30)\n"
    mine.commit({"run.py": code})
    passed = mine.record("run.py#env", title="Only variables such as HOME are passed on")
    waits = mine.record("run.py#wait", title="It waits for 30 seconds")

    grown = code.replace("'HOME',", "'HOME', 'TERM',")
    mine.write({"run.py": grown.replace("sleep(30)", "_nap()\ndef _nap(): sleep(30)")})
    assert [doubt(mine.get(slug)) for slug in (passed, waits)] == [("low", None)] * 2
    mine.write({"run.py": code.replace("HOME", "TERM")})
    assert doubt(mine.get(passed)) == ("high", "`SAFE`, which run.py#env uses, changed")


@pytest.mark.parametrize(
    ("quotation", "code", "is_near"),
    [
        ("find('docs'", "find('README', 'docs')", True),
        ("Depth exceeded", "fail('depth exceeded')", True),
        ("save(rows, sync=True)", "save(batch, sync=True)", True),
        ("save(rows, sync=True)", "save(batch, sync=True); rows.clear()", False),
        ("save(named, sync=True)", "save(batch, sync=True)", False),
        ("save(rows, sync=True)", "save(rows, sync=False)", False),
        ("save(rows, sync=True)", "store(rows, sync=True)", False),
        ("timeout=30", "run(timeout=300, tries=30)", False),
        ("size > limit", "size >= limit", False),
        ("size > limit", "size > other", False),
        pytest.param("0," * 60 + "1", "0," * 200, False, id="a long list"),
        ("build( ... push(", "push(); build()", False),
    ],
)
def test_a_quotation_nearly_holds_if_only_a_detail_differs(quotation, code, is_near):
    source = Source("a.py", f"def f():\n    {code}\n".encode())
    assert nearly_holds(quotation, source, source.part("f"), kept="named".__eq__) == is_near


def test_doubt_is_low_if_a_quotation_nearly_holds_or_a_followed_line_only_grew(mine):
    code = "SAFE = ['HOME']\ndef env(): return pick(SAFE, 'strict')\n"
    mine.commit({"run.py": code})
    slugs = [
        mine.record("run.py#env contains (SAFE, 'strict'", title="Variables are picked with care"),
        mine.record("run.py#env contains SAFE", title="`SAFE` lists what is passed on"),
    ]
    mine.write({"run.py": code.replace("'HOME'", "'HOME', 'TERM'").replace("(SAFE", "(os.environ, SAFE")})
    assert [doubt(mine.get(slug))[0] for slug in slugs] == ["low", "low"]
    mine.write({"run.py": code.replace("HOME", "TERM").replace("strict", "loose")})
    assert [doubt(mine.get(slug))[0] for slug in slugs] == ["high", "high"]


def test_doubt_is_low_if_a_quotation_went_to_another_file_and_high_if_it_was_edited_in_place(mine):
    old = "def start(): return open_pool(wait=30)\n"
    mine.commit({"run.py": old, "other.py": "def other(): return open_pool(wait=30)\n"})
    slug = mine.record("run.py#start contains open_pool(wait=30", title="Starting waits a while")
    mine.write({"run.py": "def start(): return connect()\n", "other.py": old.replace("start", "another")})
    assert doubt(mine.get(slug))[0] == "high"  # that file had it already
    mine.write({"run.py": "def start(): return connect(1)\n", "pool.py": old.replace("start", "connect")})
    assert (mine.get(slug)["trust"], doubt(mine.get(slug))[0]) == ("stale", "low")
    mine.write({"run.py": old.replace("30", "5")})
    assert doubt(mine.get(slug))[0] == "high"


def test_doubt_is_high_for_a_quoted_constant_whose_old_value_is_now_used_elsewhere(mine):
    mine.commit({"run.py": 'MODEL = "little"\n'})
    slug = mine.record('run.py#MODEL contains "little"', title="The cheap one is the default")
    mine.write({"run.py": 'MODEL = "large"\n', "known.py": 'KNOWN = ["little", "large"]\n'})
    assert doubt(mine.get(slug))[0] == "high"


def test_a_quotation_is_lost_with_a_name_that_its_memory_uses_or_a_changed_recipe(mine):
    code, make = "class SseOptions:\n    def mode(self): return AUTO\n", "check:\n\tcover --under=95\n"
    mine.commit({"opts.py": code, "Makefile": make})
    slugs = [
        mine.record("opts.py#SseOptions.mode contains AUTO", title="The transport is detected"),
        mine.record("opts.py#SseOptions.mode contains AUTO", title="SseOptions detects the transport"),
        mine.record("Makefile#check contains --under=95", title="Coverage has a floor"),
    ]
    mine.write({"opts.py": code.replace("Sse", "Http"), "Makefile": make.replace("95", "85")})
    assert [mine.get(slug)["anchors"][0]["state"] for slug in slugs] == ["moved", "missing", "changed"]


def test_doubt_is_high_if_an_anchored_constant_has_another_value_and_not_just_a_type(mine):
    slug = mine.record("src/app.py#LIMIT", title="Few attempts are made")
    mine.write({"src/app.py": APP.replace("LIMIT = 3", "LIMIT: int = 3")})
    assert doubt(mine.get(slug)) == ("low", None)
    mine.write({"src/app.py": APP.replace("LIMIT = 3", "LIMIT = 50")})
    assert doubt(mine.get(slug)) == ("high", "the value of src/app.py#LIMIT changed")


def test_doubt_is_high_for_a_missing_anchor_a_changed_value_or_a_mentioned_name(mine, team, owner):
    mine.push({"package.json": '{"dependencies": {"zod": "3.1"}}'})
    slugs = [
        mine.record(RETRY, title="A failing action is tried again"),
        mine.record(RETRY, title="Retry stops at LIMIT, and never at 5"),
        mine.record("package.json#zod", title="Schemas are strict"),
        mine.record("README.md#Install", title="The readme says how to build"),
        mine.record("src/app.py#greet", title="Greetings are in English"),
    ]
    mine.push(
        {"src/app.py": FIVE_TIMES, "package.json": '{"dependencies": {"zod": "4.0"}}', "README.md": "# App\n"}
    )

    expected = [
        ("low", None),
        ("high", f"`LIMIT` left {RETRY}; `5` entered {RETRY}"),
        ("high", "the value of package.json#zod changed"),
        ("high", "README.md#Install is missing"),
        (None, None),
    ]
    assert [doubt(mine.get(slug)) for slug in slugs] == expected
    assert [doubt(owner.get(slug)) for slug in slugs] == expected
    assert doubt(mine.tool("recall", query="retry stops at LIMIT")["results"][0]) == expected[1]
    team.work()
    with in_team(team.id):
        assert [memory.slug for memory in review_lists(team.operator)["drifted"]][3:] == slugs[:1]


def test_a_cause_names_a_phrase_once_and_not_its_words_as_well(mine):
    slug = mine.record(RETRY, title="Retry answers `gave up`")
    mine.write({"src/app.py": EDITED})

    assert doubt(mine.get(slug)) == ("high", f"`gave up` left {RETRY}")


def test_doubt_follows_a_rewording_and_a_further_edit(mine, theirs, owner):
    slug = mine.record(RETRY, title="A failing action is tried again")
    mine.push({"src/app.py": FIVE_TIMES})
    assert doubt(mine.get(slug)) == doubt(owner.get(slug)) == ("low", None)

    owner.call("revise_memory", slug=slug, expected_version=1, body="Up to LIMIT times.")

    high = ("high", f"`LIMIT` left {RETRY}")
    assert doubt(mine.tool("recall", query="failing action")["results"][0]) == high
    assert doubt(owner.get(slug)) == high
    mine.write({"src/app.py": EDITED})
    assert doubt(mine.get(slug)) == ("low", None)


def test_doubt_follows_the_wording_that_holds_on_a_branch(mine):
    slug = mine.record(RETRY, title="A failing action is tried again")
    mine.branch("feature")
    mine.commit({"src/app.py": FIVE_TIMES})
    assert doubt(mine.get(slug)) == ("low", None)

    assert mine.tool("revise_memory", slug=slug, expected_version=1, body="Up to LIMIT times.")["notice"]

    assert doubt(mine.get(slug)) == ("high", f"`LIMIT` left {RETRY}")


def test_check_puts_the_likeliest_first_and_can_fail_on_those_alone(mine):
    low = mine.record(RETRY, title="A failing action is tried again")
    high = mine.record(RETRY, title="Retry stops at LIMIT")
    mine.write({"src/app.py": EDITED})
    tolerant = mine.stoat("check", "--doubt", "high", "--json")
    assert (tolerant.returncode, len(json.loads(tolerant.stdout)["stale"])) == (0, 2)

    mine.write({"src/app.py": FIVE_TIMES})
    done = mine.stoat("check", "--doubt", "high", "--format", "github")

    first, second, _ = done.stdout.splitlines()
    assert (done.returncode, high in first, low in second) == (1, True, True)
    assert "high doubt: `LIMIT` left" in first


def test_a_long_diff_leads_with_the_deciding_line_and_says_what_was_left_out(mine):
    def module(word, seconds):
        imports = "".join(f"import {word}{number}  # see the {word} notes\n" for number in range(40))
        steps = "".join(f"step{number}()\n" for number in range(20))
        return f"{imports}{steps}connect(timeout={seconds})\n"

    mine.commit({"pool.py": module("old", 45)})
    slug = mine.record("pool.py", title="Connections time out after 45 seconds")
    mine.write({"pool.py": module("new", 90)})

    short = mine.tool("recall", query="connections time out")["results"][0]["anchors"][0]["diff"].splitlines()
    full = mine.stoat("diff", slug).stdout.splitlines()

    assert short[2:6] == ["@@ -60,2 +60,2 @@", " step19()", "-connect(timeout=45)", "+connect(timeout=90)"]
    shown = sum(line[0] in "+-" for line in short[2:])
    assert short[-1] == f"… {82 - shown} changed lines left out: see `stoat diff {slug}`"
    assert full.index("+connect(timeout=90)") < full.index("-import old0  # see the old notes")
