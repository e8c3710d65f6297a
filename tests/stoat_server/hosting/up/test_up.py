import re
import signal
import socket
import stat
import subprocess

import httpx2
import psutil
import pytest

from stoat_server.hosting.services.process import LOOPBACK, ServiceError
from stoat_server.hosting.up.scratch import ScratchCommands, ScratchServer
from stoat_server.hosting.up.server import STOAT_SERVER
from tests.support.checkouts import BIN
from tests.support.teams import Agent
from tests.support.waiting import wait_until, wait_until_gone


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    server = ScratchServer(tmp_path_factory.mktemp("a folder"))
    server.process.start()
    wait_until(lambda: "Stoat is ready" in server.log.read_text())
    server.first_words = server.log.read_text()
    with httpx2.Client(base_url=server.url, timeout=120, trust_env=False) as http:
        server.agent = Agent(http, "agent", "", server.run("createtoken", "starter", "agent"), None)
        yield server
    server.process.stop()


def descendants(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def answers(agent):
    try:
        return agent.request("GET", "/api/v1/status").status_code == 200
    except httpx2.TransportError:
        return False


def test_a_first_start_prints_a_command_that_connects_the_client(running, tmp_path):
    [connect] = [line for line in running.first_words.splitlines() if "| stoat login" in line]
    environment = {"PATH": f"{BIN}:/usr/bin:/bin", "STOAT_HOME": str(tmp_path)}

    done = subprocess.run(connect, shell=True, env=environment, capture_output=True, text=True)

    assert f"Logged in to the team starter at {running.url}" in done.stdout, done.stderr
    assert re.search(rf"{running.url}/account/link/#\w+", running.first_words)


def test_its_secrets_are_for_its_owner_alone(running):
    for path in (running.data, running.data / "server.env", running.data / "secret-key"):
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_a_second_up_on_the_same_data_is_told_so_and_disturbs_nothing(running):
    with pytest.raises(ServiceError, match="already running on the data in"):
        running.run("up", "--port=0")

    assert (running.data / "server.env").exists()


def test_a_busy_port_is_named_before_anything_starts(tmp_path):
    commands = ScratchCommands(tmp_path)
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ServiceError, match=rf"^Port {port} on 127.0.0.1 is already in use"):
            commands.run("up", f"--port={port}")

    assert not (commands.data / "postgres").exists()


def test_the_demo_plays_its_five_acts_and_keeps_a_sample_team(running):
    printed = running.run("demo", "--keep")

    team = re.search(r"sample team (\S+)", printed)[1]
    agent = Agent(running.agent.http, "visitor", "", running.run("createtoken", team, "visitor"), None)
    assert agent.call("list_plans")["plans"]
    assert re.findall(r"^    (FOUND|FALLBACK_REQUIRED)", printed, re.MULTILINE) == [
        "FOUND",
        "FOUND",
        "FALLBACK_REQUIRED",
        *["FOUND"] * 3,
    ]
    asked, on_main, merged = re.split(r"^author\$", printed.partition("# Act 4")[2], flags=re.MULTILINE)
    assert "+    return min(2**attempt, 300)" in asked
    assert ("at most 30 seconds" in on_main, "pending: revised on longer-waits" in on_main) == (True, True)
    assert ("at most 300 seconds" in merged, "pending" in merged) == (True, False)
    assert "words only" not in printed


def test_whatever_dies_is_started_again(running):
    children = psutil.Process(running.process.pid).children()
    programs = [child for child in children if "stoat-watchdog" not in child.cmdline()]
    assert len(programs) == 4
    for program in programs:
        program.kill()
    wait_until_gone(programs)

    wait_until(lambda: answers(running.agent), "the server to answer again")
    running.agent.record("Written after the crash")
    wait_until(lambda: running.agent.call("status")["pending_embeddings"] == 0, "the worker")


def test_a_backup_moves_the_server_to_external_services_on_a_platform_with_no_model_runtime(
    running, services, tmp_path
):
    slug = running.agent.record("Written before the move")
    own_redis = services.redis_url.removesuffix("/0") + "/1"
    external = {"STOAT_DATABASE_URL": services.new_database(), "STOAT_REDIS_URL": own_redis}
    absent = ["fastembed", "onnxruntime", "tokenizers", "PIL"]
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({absent}))")
    moved = ScratchServer(tmp_path, PYTHONPATH=str(tmp_path), **external)
    running.run("backup", tmp_path / "move.zip")

    moved.process.start()
    try:
        moved.run("restore", tmp_path / "move.zip")
        answer = running.agent.request("GET", f"{moved.url}/api/v1/memories/{slug}")
        recalled = running.agent.request(
            "POST", f"{moved.url}/api/v1/call/recall", json={"query": "move"}
        ).json()
        wait_until(lambda: "has no runtime on this platform" in moved.log.read_text())
    finally:
        moved.process.stop()

    assert answer.json()["title"] == "Written before the move"
    assert (recalled["results"][0]["slug"], recalled["semantic"]) == (slug, False)
    del moved.environment["STOAT_DATABASE_URL"]
    with pytest.raises(ServiceError, match="last ran on a database of your own"):
        moved.run("up", f"--port={moved.port}")
    assert not (moved.data / "postgres").exists()


def test_a_kill_leaves_no_process_and_a_restart_keeps_the_data(running):
    slug = running.agent.record("Written before the kill")
    started = descendants(running)

    psutil.Process(running.process.pid).kill()
    wait_until_gone(started)
    running.process.start()

    assert running.agent.get(slug)["title"] == "Written before the kill"


def test_ctrl_c_stops_everything_and_later_commands_say_that_nothing_runs(running):
    assert answers(running.agent)
    up, started = psutil.Process(running.process.pid), descendants(running)

    up.send_signal(signal.SIGINT)

    assert up.wait() == 0
    wait_until_gone(started)
    assert "Traceback" not in running.log.read_text()
    with pytest.raises(ServiceError, match="No server is running on"):
        running.run("createtoken", "starter", "late")


def test_it_stops_when_make_is_killed(tmp_path):
    commands = ScratchCommands(tmp_path)
    like_make = ["sh", "-c", '"$@"; :', "sh", *STOAT_SERVER, "up", "--port=0", "--stop-with-parent"]
    with psutil.Popen(like_make, env=commands.environment, stdout=subprocess.DEVNULL) as make:
        try:
            wait_until((commands.data / "redis.log").exists)
            started = make.children(recursive=True)
        finally:
            make.kill()

    wait_until_gone(started)


def test_a_role_that_bypasses_row_level_security_is_refused_with_the_way_out(services, tmp_path):
    commands = ScratchCommands(
        tmp_path, STOAT_DATABASE_URL=services.superuser_url, STOAT_REDIS_URL=services.redis_url
    )

    with pytest.raises(ServiceError, match=r"(?s)bypasses row-level security.*CREATE ROLE"):
        commands.run("up", "--port=0")


@pytest.mark.parametrize(
    ("name", "value"), [("STOAT_RATE_LIMIT", "lots"), ("STOAT_PUBLIC_URL", "stoat.example.com")]
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    with pytest.raises(ServiceError, match=rf"^{name} must be"):
        ScratchCommands(tmp_path, **{name: value}).run("up")
