"""Clones of one real remote. Tools go through the client's own pipeline in this process, which is quicker."""

import os
from contextlib import contextmanager
from unittest import mock

import pytest

from stoat_client.anchors.sync import sync
from stoat_client.connection import Server
from stoat_client.errors import StoatError
from stoat_client.git import find_checkout
from stoat_client.tools import call_tool
from tests.support.checkouts import REMOTE, Client, run_git

APP = """\
LIMIT = 3


def retry(action):
    for attempt in range(LIMIT):
        if action(attempt):
            return "done"
    return "gave up"


def greet(name):
    return f"Hello, {name}"
"""
EDITED = APP.replace("gave up", "failed")
FILES = {"src/app.py": APP, "README.md": "# App\n\n## Install\n\nRun make.\n"}
RETRY = "src/app.py#retry"


class Clone(Client):
    @contextmanager
    def logged_in(self):
        with mock.patch.dict(os.environ, self.environment):
            yield Server.current()

    def tool(self, name, /, **arguments):
        with self.logged_in() as server:
            return call_tool(server, name, arguments, self.folder)

    def refusal(self, name, /, **arguments):
        with pytest.raises(StoatError) as raised:
            self.tool(name, **arguments)
        return str(raised.value)

    def record(self, *anchors, title="Retry gives up after three attempts", **arguments):
        arguments = {"title": title, "body": title, "kind": "gotcha", "anchors": list(anchors), **arguments}
        return self.tool("record_memory", **arguments)["slug"]

    def get(self, slug):
        return self.tool("get_memory", slug=slug)

    def state(self, slug):
        return state(self.get(slug))

    def sync(self):
        with self.logged_in() as server:
            sync(server, find_checkout(self.folder))

    def push(self, files=None):
        commit = self.commit(files)
        self.git("push", "--quiet", "origin", "HEAD")
        return commit

    def pull(self):
        self.git("pull", "--quiet", "--ff-only", "origin", "main")

    def branch(self, name):
        self.git("checkout", "--quiet", "-b", name)

    def switch(self, revision):
        self.git("checkout", "--quiet", revision)


def state(memory):
    """Of a memory's one anchor: why it is unverified, or else its state."""
    [anchor] = memory["anchors"]
    return anchor["reason"] or anchor["state"]


@pytest.fixture
def make_clone(tmp_path_factory):
    """`make_clone(agent, *git_options)` clones a remote whose main branch starts out with FILES."""
    remotes = {}

    def make(agent, *options, url=REMOTE):
        is_new = url not in remotes
        if is_new:
            remotes[url] = tmp_path_factory.mktemp("remote")
            run_git(remotes[url], "init", "--quiet", "--bare", "--initial-branch", "main")
        clone = Clone(tmp_path_factory.mktemp("clone"), agent, tmp_path_factory.mktemp("home"))
        redirect = f"url.{remotes[url].as_uri()}.insteadOf={url}"
        clone.git("clone", "--quiet", "--config", redirect, *options, url, ".")
        if is_new:
            clone.git("symbolic-ref", "HEAD", "refs/heads/main")
            clone.push(FILES)
        return clone

    return make


@pytest.fixture
def mine(make_clone, owner):
    return make_clone(owner)


@pytest.fixture
def theirs(make_clone, mine, teammate):
    return make_clone(teammate)
