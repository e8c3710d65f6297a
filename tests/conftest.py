"""Tests share one real Postgres, Redis and web server, and keep apart by each making its own teams."""

import gc
import os
import signal
import tempfile
from pathlib import Path

import django
from django.contrib.auth.hashers import PBKDF2PasswordHasher

# Before the settings load: no test may find the developer's own server, login or git configuration.
_scratch = tempfile.TemporaryDirectory(prefix="stoat-tests-")
for name in list(os.environ):
    if name.startswith(("STOAT_", "CLAUDE")) and name != "STOAT_CACHE_DIR":
        del os.environ[name]
os.environ.update(
    DJANGO_SETTINGS_MODULE="stoat_server.settings",
    STOAT_DATA_DIR=str(Path(_scratch.name) / "data"),
    STOAT_CACHE_DIR=os.environ.get("STOAT_CACHE_DIR") or str(Path(__file__).parents[1] / ".cache"),
    STOAT_HOME=str(Path(_scratch.name) / "home"),
    STOAT_SECRET_KEY=os.urandom(32).hex(),
    STOAT_GITHUB_API_URL="none",  # a test that needs GitHub points this at a local stand-in
    STOAT_GITLAB_URL="none",
    GIT_CONFIG_GLOBAL=os.devnull,
    GIT_CONFIG_NOSYSTEM="1",
    **{f"GIT_{who}_NAME": "Owner" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "owner@example.com" for who in ("AUTHOR", "COMMITTER")},
)
# Many containers set this, and each command that a test starts would then compile the project anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
django.setup()
PBKDF2PasswordHasher.iterations = 1  # a real hash takes a third of a second, by design

# A shell's background job ignores SIGINT, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest_plugins = [
    "tests.support.server",
    "tests.support.teams",
    "tests.support.people",
    "tests.support.providers",
    "tests.support.pages",
    "tests.support.mail",
    "tests.support.checkouts",
    "tests.support.clones",
    "tests.support.outside",
    "tests.support.gitlab",
    "tests.support.chat",
    "tests.support.gateway",
]

# Workers take one file at a time. Starting with the longest lets them finish together.
LONGEST_FILES = (
    "test_faults.py",
    "test_generated_requests.py",
    "test_up.py",
    "test_access.py",
    "test_every_page.py",
    "test_compose.py",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in LONGEST_FILES)


def pytest_collection_finish():
    """As in the web process: garbage collections are fewer, and skip the loaded libraries."""
    gc.freeze()
    gc.set_threshold(20_000)
