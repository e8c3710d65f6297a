"""Input that is built to exhaust a parser is refused by a process whose memory and CPU time are capped."""

import json
import subprocess
import sys

import pytest

DEEP = 400_000
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
ENTITIES = "".join(f'<!ENTITY a{n} "&a{n - 1};&a{n - 1};">' for n in range(1, 60))
INPUTS = {
    "nested.request": "[" * DEEP + "]" * DEEP,
    "nested-objects.request": '{"a":' * (DEEP // 4) + "1" + "}" * (DEEP // 4),
    "number.request": '{"limit": ' + "9" * DEEP + "}",
    "aliases.plan": LAUGHS + "plan: p\nnodes: *a59\n",
    "nested.plan": "plan: p\nnodes: " + "[" * DEEP,
    "aliases.md": f"---\n{LAUGHS}title: *a59\ntags: *a59\n---\nText\n",
    "nested.md": "---\ntags: " + "[" * 5000 + "\n---\nText\n",
    "nested.jsonl": '{"stoat_export": 1, "tags": ' + "[" * DEEP + "]" * DEEP + "}",
    "entities.xml": f'<!DOCTYPE t [<!ENTITY a0 "x">{ENTITIES}]><testsuite name="&a59;"/>',
}

# The caps are set after the imports: 64 MB and 5 seconds of CPU more than those took.
READ_UNDER_CAPS = """
import json, resource, sys, time
from pathlib import Path
import django, psutil
django.setup()
from plans.format.parser import parse_plan
from stoat_client.errors import StoatError
from stoat_client.plans.reports import count_tests
from stoat_client.transfer.drafts import Destination, Draft
from stoat_client.transfer.reading import read
from streams.operations.arguments import json_object
from streams.refusals import Refusal

def imported(path):
    for item in read(path, Destination(None, None)):
        if not isinstance(item, Draft):
            raise StoatError(str(item))

READERS = {
    ".request": lambda path: json_object(path.read_bytes()),
    ".plan": lambda path: parse_plan(path.read_text()),
    ".md": imported,
    ".jsonl": imported,
    ".xml": count_tests,
}
memory, seconds = psutil.Process().memory_info().vms + 64 * 2**20, int(time.process_time()) + 6
resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
for path in map(Path, sys.argv[1:]):
    try:
        READERS[path.suffix](path)
        print(json.dumps([path.name, None]), flush=True)
    except (Refusal, StoatError) as refusal:
        print(json.dumps([path.name, str(refusal)]), flush=True)
"""


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    for name, content in INPUTS.items():
        (folder / name).write_text(content)
    done = subprocess.run(
        [sys.executable, "-c", READ_UNDER_CAPS, *(folder / name for name in INPUTS)],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    return dict(map(json.loads, done.stdout.splitlines()))


def test_aliases_in_a_notes_front_matter_are_left_unexpanded_and_the_note_is_read(refusals):
    assert refusals["aliases.md"] is None


@pytest.mark.parametrize("name", [name for name in INPUTS if name != "aliases.md"])
def test_it_is_refused_in_a_few_words(refusals, name):
    assert 0 < len(refusals[name]) < 400


@pytest.mark.parametrize(
    "path", ["/api/v1/recall", "/api/v1/call/await_memories", "/mcp", "/api/admin/teams/"]
)
def test_an_endless_request_is_cut_off_at_the_limit(owner, path):
    response = owner.request("POST", path, content=(b" " * 2**16 for _ in range(17)))

    assert response.status_code == 413


@pytest.mark.parametrize("name", [name for name in INPUTS if name.endswith(".request")])
def test_every_way_in_refuses_hostile_json(team, owner, name):
    admin = team.agent("owner", access="admin")
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    ways = [(owner, "/api/v1/recall"), (owner, "/mcp"), (admin, f"/api/admin/teams/{team.slug}/tokens/")]

    for agent, path in ways:
        assert agent.request("POST", path, content=INPUTS[name], headers=headers).status_code == 400, path
