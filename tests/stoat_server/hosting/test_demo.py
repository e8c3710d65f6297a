"""`.ci/run` plays the demo with no server running, from a built wheel."""

import re

import httpx2
import pytest

from stoat_server.hosting.services.process import ServiceError
from stoat_server.hosting.up.scratch import ScratchCommands, scratch_server
from tests.support.teams import Agent


def test_the_demo_plays_its_three_acts_and_keeps_a_sample_team():
    with scratch_server() as server, httpx2.Client(base_url=server.url, trust_env=False, timeout=120) as http:
        printed = server.run("demo", "--keep")

        team = re.search(r"sample team (\S+)", printed)[1]
        agent = Agent(http, "visitor", "", server.run("createtoken", team, "visitor"), None)
        assert agent.call("list_plans")["plans"]
    assert re.findall(r"^    (FOUND|FALLBACK_REQUIRED)", printed, re.MULTILINE) == [
        "FOUND",
        "FOUND",
        "FALLBACK_REQUIRED",
        "FOUND",
    ]
    assert "words only" not in printed


def test_a_sample_team_needs_a_server_to_stay_on(tmp_path):
    with pytest.raises(ServiceError, match="Start `stoat-server up` first"):
        ScratchCommands(tmp_path).run("demo", "--keep")
