"""Writes a sample of today's stored data. Run it when the format changes, and keep the earlier samples.

python -m tests.stoat_server.hosting.archives.samples.make format-2
"""

import sys
from pathlib import Path

from benchmarks.scratch_cluster import scratch_cluster

# isort: split
from django.conf import settings

from accounts.actions.teams import create_team
from memories.search.embedder import embedder
from memories.tasks import embed_memories
from plans.actions.credentials import set_host_token
from plans.observers.github import GITHUB
from stoat_server.administration.redaction.request import request_redaction
from stoat_server.hosting.archives.saving import back_up
from stoat_server.hosting.sample.story import fill_sample_team
from stoat_server.tasks import run_maintenance
from streams.operations.registry import find_operation
from streams.tenancy import writing
from streams.tenancy.principal import Principal
from tests.support.waiting import wait_until

settings.SECRET_KEY = "the key of the server that made the sample"
with scratch_cluster(webs=0, workers=0):
    fill_sample_team(create_team("shop", "owner@example.com"))
    operator = Principal.server(create_team("other", "outsider@example.com").pk)
    set_host_token(operator, GITHUB, "made-up-github-token")
    for slug in ("kept", "archived", "redacted"):
        memory = {"slug": slug, "title": f"To be {slug}", "body": "Tabs\tand 用户\n\\.", "kind": "todo"}
        find_operation("record_memory").call(operator, {**memory, "scope": "global"})
    find_operation("archive_memory").call(operator, {"slug": "archived", "reason": "Done"})
    with writing(operator.team_id):
        request_redaction(operator, "It held a password", "redacted")
    run_maintenance(operator.team_id)
    wait_until(embedder)
    embed_memories(operator.team_id)
    back_up(Path(__file__).with_name(f"{sys.argv[1]}.zip"))
