import json
import shutil

import pytest

from stoat_client.diagnosis import diagnose


@pytest.fixture
def checkout(make_checkout, owner, gateway):
    client = make_checkout(owner)
    client.environment["STOAT_URL"] = gateway.url
    client.environment["HOME"] = str(client.home)  # whoever runs the tests may be wired
    return client


@pytest.fixture
def failures(checkout, monkeypatch):
    """What the doctor finds wrong in `checkout`, as the detail and the fix of each check."""

    def run(**environment):
        for name, value in (checkout.environment | environment).items():
            monkeypatch.setenv(name, value)
        found = [check for check in diagnose(checkout.folder) if check.state == "failed"]
        assert all(check.fix for check in found)
        return {check.name: f"{check.detail} {check.fix}" for check in found}

    return run


def test_after_setup_every_check_passes_including_a_real_mcp_round_trip(checkout, gateway, monkeypatch):
    monkeypatch.setattr("stoat_server.operations.worker_is_running", lambda: True)
    checkout.stoat("setup", "--agent", "claude", "--agent", "codex")
    done = checkout.stoat("doctor", "--json")
    assert done.returncode == 0, done.stdout
    names = [check["name"] for check in json.loads(done.stdout)["checks"]]
    assert names == [
        "login",
        "server",
        "worker",
        "model",
        "repository",
        "program",
        "wiring",
        "wiring",
        "mcp",
        "queue",
    ]
    assert gateway.operations[-1] == "recall"


def test_a_stopped_worker_an_unregistered_repository_and_a_broken_program_each_have_a_fix(
    failures, tmp_path, monkeypatch
):
    monkeypatch.setattr("stoat_server.operations.worker_is_running", lambda: False)
    (tmp_path / "git").symlink_to(shutil.which("git"))
    (tmp_path / "stoat").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "stoat").chmod(0o755)
    found = failures(PATH=str(tmp_path))
    assert found.keys() == {"worker", "repository", "wiring", "mcp"}
    assert "not registered" in found["repository"]
    assert "stoat setup" in found["wiring"]


def test_a_dead_server_does_not_hide_faults_on_this_machine(checkout, failures, gateway, tmp_path):
    checkout.stoat("setup", "--agent", "claude")
    (checkout.folder / ".mcp.json").write_text("{")
    (checkout.folder / ".claude/rules/stoat.md").unlink()
    checkout.git("remote", "remove", "origin")
    (tmp_path / "git").symlink_to(shutil.which("git"))
    gateway.mode = "down"
    found = failures(PATH=str(tmp_path))
    assert found.keys() == {"server", "repository", "program", "wiring"}
    assert "stoat-server up" in found["server"]
    assert "git config stoat.repository" in found["repository"]
    assert ".mcp.json is not valid JSON" in found["wiring"]
    assert "rules/stoat.md is missing" in found["wiring"]


def test_a_missing_login_and_a_wrong_token_are_told_apart(failures):
    assert "new token" in failures(STOAT_TOKEN="stoat_wrong")["login"]
    assert "Not logged in" in failures(STOAT_URL="", STOAT_TOKEN="")["login"]
