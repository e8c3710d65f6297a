import shlex
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from stoat_client import registrations
from stoat_client.commands import Run
from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError
from stoat_client.git import NAME_IT, Checkout, find_checkout
from stoat_client.hooks.duplicates import expect_duplicates
from stoat_client.output import add_json_option, show, warn
from stoat_client.teams import team_of
from stoat_client.transfer.importable import importable
from stoat_client.unregistered import find_unregistered
from stoat_client.wiring import setup as wiring
from stoat_client.wiring.agents import AGENTS, PUT_ON_PATH
from stoat_client.wiring.user import NEXT_STEPS


def setup(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "--agent",
        action="append",
        choices=AGENTS,
        type=str.lower,
        help="may be repeated (default: those found on this machine or in this repository)",
    )
    parser.add_argument(
        "--user",
        action="store_true",
        help="wire your own agents for every registered repository, and change no repository",
    )
    parser.add_argument("--register", action="store_true", help="with --user, register this repository too")
    parser.add_argument("--remove", action="store_true", help="take the wiring out; memories are kept")
    parser.add_argument(
        "--new", action="store_true", help="register it even if it shares its history with a known repository"
    )
    add_json_option(parser)

    def run(options: Namespace) -> int:
        only_user = options.user and not (options.register or options.new)
        checkout = None if only_user else _require_checkout()
        root = checkout.root if checkout and not options.user else None
        named = list(dict.fromkeys(options.agent or []))
        if options.remove:
            result = _result(wiring.unwire(root, named or AGENTS))
        else:
            result = _set_up(root, named or wiring.agents_in_use(root))
            if checkout:
                _try_to_register(result, checkout, options.new)
            result["importable"] = importable(checkout) if checkout and result["repository"] else []
        show(options, result, _removal_lines if options.remove else _setup_lines)
        for problem in result["problems"]:
            warn(f"stoat: {problem}")
        return int(bool(result["problems"]))

    return run


def _require_checkout() -> Checkout:
    if checkout := find_checkout(Path.cwd()):
        return checkout
    raise StoatError("Run this inside the git repository that your agents work in, or give --user alone.")


def _result(outcomes: list[wiring.Outcome]) -> Json:
    return {
        "files": [{"path": outcome.path, "action": outcome.action} for outcome in outcomes],
        "problems": [f"{outcome.reason} It was left alone." for outcome in outcomes if outcome.reason],
    }


def _set_up(root: Path | None, agents: list[str]) -> Json:
    if root is None:
        expect_duplicates()
    outcomes = wiring.wire(root, agents)
    ignored = wiring.ignored_by_git(root, outcomes) if root else []
    return {"repository": None, "agents": agents, "user": not root, "ignored": ignored, **_result(outcomes)}


def _try_to_register(result: Json, checkout: Checkout, is_new: bool) -> None:
    """Wiring needs no server, so it stands even if this fails."""
    try:
        result |= _register(checkout, is_new)
    except StoatError as error:
        result["problems"].append(
            f"{error} Hooks stay silent until `stoat setup` has registered the repository."
        )


def _register(checkout: Checkout, is_new: bool) -> Json:
    if checkout.repository is None:
        raise StoatError(f"This repository has no name. {NAME_IT}")
    server = Server.of(checkout, ask="always")
    result = {"repository": checkout.repository, "team": team_of(server.login), "notice": None}
    # Asked first, because a read token may use a repository but not register one.
    if unregistered := find_unregistered(server, checkout, afresh=True):
        if not is_new:
            unregistered.refuse_fork()
            result["notice"] = unregistered.registered_notice() if unregistered.lookalikes else None
        server.call("register_repository", {"repository": checkout.repository})
        registrations.fetch_names(server.login)
        registrations.note_seen(server.login, checkout)
    return result


def _changes(result: Json) -> list[str]:
    return [
        f"  {file['action']:<9}{file['path']}" for file in result["files"] if file["action"] != "unchanged"
    ]


def _setup_lines(result: Json) -> Iterator[str]:
    yield from _wiring_lines(result)
    if result["importable"]:
        yield "This repository has knowledge to import. A second import adds only what is new."
        yield from (f"  {source['command']}  # {source['holds']}" for source in result["importable"])


def _wiring_lines(result: Json) -> Iterator[str]:
    if result["repository"]:
        yield f"{result['repository']} is registered with the team."
    if result.get("notice"):
        yield result["notice"]
    changes = _changes(result)
    yield from changes or ["The files are up to date."]
    if not result["agents"]:
        yield f"No agent was found. Name yours with --agent: {', '.join(AGENTS)}."
    if not shutil.which("stoat"):
        yield f"Agents will not find `stoat`, which is not on PATH. {PUT_ON_PATH}"
    if result["ignored"]:
        yield "Git ignores these files, so other clones and worktrees will lack them:"
        yield from (f"  {name}" for name in result["ignored"])
        yield "Have each person run `stoat setup --user`. Or, if the files hold nothing private, run here:"
        yield f"  git add --force {shlex.join(':/' + name for name in result['ignored'])}"
    if not (changes and result["agents"]) or result["problems"]:
        return
    if result["user"]:
        yield "Stoat works in registered repositories only. `stoat setup --user --register` in one adds it."
        yield "Start new sessions, and check with `stoat doctor`."
        yield from (
            f"  {AGENTS[name].title}: {step}."
            for name, step in NEXT_STEPS.items()
            if name in result["agents"]
        )
    else:
        which = "the other files" if result["ignored"] else "these files"
        yield f"Commit {which} to wire every clone and worktree. Then check with `stoat doctor`, and in"
        yield from (f"  {AGENTS[name].title}: {AGENTS[name].next_step}." for name in result["agents"])


def _removal_lines(result: Json) -> list[str]:
    return _changes(result) or ["There is nothing of Stoat's to remove."]
