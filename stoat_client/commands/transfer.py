from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile

from tqdm import tqdm

from stoat_client import registrations
from stoat_client.commands import Run
from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError
from stoat_client.git import checked_repository, find_checkout, why_no_repository
from stoat_client.output import add_json_option, show, warn
from stoat_client.transfer import exporting, histories
from stoat_client.transfer.commits.reading import Survey, read_commits
from stoat_client.transfer.drafts import Destination, Draft, Item, Skipped, import_key, parse_time
from stoat_client.transfer.reading import read, read_without_anchoring
from stoat_client.transfer.sending import send
from stoat_client.transfer.spool import spooled
from stoat_client.transfer.undoing import undo
from stoat_client.unregistered import find_unregistered
from stoat_common.remotes import without_host


def import_(parser: ArgumentParser) -> Run:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "path",
        metavar="PATH",
        nargs="?",
        type=Path,
        help="CLAUDE.md or AGENTS.md, a folder of notes or rules, Nutcracker's memory.db, or an export",
    )
    what.add_argument("--history", action="store_true", help="this checkout's commits that give a reason")
    parser.add_argument("--since", metavar="DATE", help="with --history, only commits from then on")
    place = parser.add_mutually_exclusive_group()
    place.add_argument(
        "--repository", metavar="R", help="default: that of PATH's checkout, or else of this one"
    )
    place.add_argument(
        "--global", action="store_true", dest="whole_team", help="file them for the whole team"
    )
    parser.add_argument("--undo", action="store_true", help="archive what it added and nobody has changed")
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and store nothing")
    add_json_option(parser)

    def run(options: Namespace) -> int:
        if options.since is not None and (options.undo or not options.history):
            raise StoatError("--since goes only with --history, and not with --undo.")
        if options.history:
            return _import_history(options)
        destination = _destination(options)
        server = _server_for(destination, options)
        source = _source(options, destination)
        if options.undo:
            return _undo(server, source, _keys(options.path, destination), options)
        reading = tqdm(read(options.path, destination), "Reading", disable=None, leave=False)
        report = _send_all(server, source, reading, options)
        show(options, report, _import_lines)
        if report["skipped"] and not (report["added"] or report["updated"] or report["present"]):
            warn(f"stoat: nothing in {options.path} could be imported.")
            return 1
        return 0

    return run


def _send_all(server: Server, source: str, reading: Iterable[Item], options: Namespace) -> Json:
    with TemporaryFile() as spool:
        items = [spooled(item, spool) for item in reading]
        drafts = [item for item in items if isinstance(item, Draft)]
        _place_the_rest(drafts, options)
        for draft in drafts:
            draft.first["source"] = source
        steps = sum(1 + len(draft.later) for draft in drafts)
        with tqdm(desc="Importing", total=steps, disable=None, leave=False) as bar:
            report = send(server, drafts, dry_run=options.dry_run, on_step=bar.update)
    skipped = [item._asdict() for item in (*items, *report.skipped) if isinstance(item, Skipped)]
    return {"dry_run": options.dry_run, **asdict(report), "skipped": skipped}


def _import_history(options: Namespace) -> int:
    if options.repository or options.whole_team:
        raise StoatError(
            "Commits belong to their own repository, so --history takes no --repository or --global."
        )
    since = None if options.since is None else parse_time(options.since)
    if options.since is not None and not since:
        raise StoatError("--since: must be a date, such as 2024-01-31.")
    checkout = find_checkout(Path.cwd())
    if not (checkout and checkout.repository):
        raise StoatError(why_no_repository(Path.cwd(), checkout))
    server = _server_for(Destination(checkout.repository, checkout), options)
    repository = _registered_name(server, checkout.repository)
    source = import_key(without_host(repository), "--history")
    if options.undo:
        return _undo(server, source, [], options)
    survey = Survey()
    commits = read_commits(checkout, repository, datetime.fromisoformat(since) if since else None, survey)
    show(options, _send_all(server, source, commits, options) | vars(survey), _history_lines)
    return 0


def _registered_name(server: Server, spelling: str) -> str:
    """So that a clone under an alias, such as a fork, recognises what was imported."""
    for repository in registrations.fetch_repositories(server.login):
        if registrations.is_among(spelling, registrations.names_of([repository])):
            return str(repository["name"])
    return spelling


def _history_lines(report: Json) -> Iterator[str]:
    counts = ", ".join(f"{count:,} {reason}" for reason, count in report["left_out"].most_common())
    yield f"Commits read: {report['commits']:,}. Left out: {counts or 'none'}."
    yield from report["notices"]
    yield from _import_lines(report)


def _source(options: Namespace, destination: Destination) -> str:
    """Names the import, alike in every checkout of a repository."""
    relative = destination.relative(options.path)
    within = destination.checkout.repository if relative and destination.checkout else None
    return import_key(destination.repository, within, relative or options.path.resolve().as_posix())


def _keys(path: Path, destination: Destination) -> list[str]:
    items = read_without_anchoring(path, destination) if path.exists() else ()
    firsts = (item.first for item in items if isinstance(item, Draft))
    return sorted({first[name] for first in firsts for name in ("key", "page") if name in first})


def _undo(server: Server, source: str, keys: list[str], options: Namespace) -> int:
    report = undo(server, source, keys, dry_run=options.dry_run)
    show(options, report, _undo_lines)
    if not (report["archived"] or report["kept"]):
        warn("stoat: nothing from that import is in use. Give the PATH and the options that it was given.")
    return 0


def _undo_lines(report: Json) -> Iterator[str]:
    yield from (f"Kept {slug}: it has been changed since." for slug in report["kept"])
    summary = f"{len(report['archived'])} archived, {len(report['kept'])} kept."
    if report["dry_run"]:
        yield from (f"Would archive {slug}" for slug in report["archived"])
    yield f"Dry run, nothing stored: {summary}" if report["dry_run"] else summary


def _destination(options: Namespace) -> Destination:
    path = options.path.absolute()
    own = find_checkout(next(folder for folder in (path, *path.parents) if folder.is_dir()))
    # Notes kept outside any named repository are about the one that they are imported from.
    checkout = own if own and own.repository else find_checkout(Path.cwd())
    if options.repository:
        return Destination(checked_repository(options.repository), checkout)
    return Destination(checkout.repository if checkout and not options.whole_team else None, checkout)


def _server_for(destination: Destination, options: Namespace) -> Server:
    """The team of the repository that the memories go to, which need not be this folder's."""
    server = Server.of(destination.checkout, repository=destination.repository, ask="always")
    checkout = None if options.repository else destination.checkout
    if checkout and (unregistered := find_unregistered(server, checkout)):
        unregistered.refuse_fork()
    return server


def _place_the_rest(drafts: list[Draft], options: Namespace) -> None:
    """Those to which neither their file nor a repository gave a place."""
    for draft in drafts:
        arguments = draft.first["arguments"]
        if not (arguments.get("scope") or arguments.get("repository")):
            if not options.whole_team:
                reason = why_no_repository(Path.cwd(), find_checkout(Path.cwd()))
                raise StoatError(f"{reason} Give --repository R, or --global for the whole team.")
            arguments["scope"] = "global"


def _import_lines(report: Json) -> Iterator[str]:
    yield from (f"Skipped {item['source']}: {item['reason']}" for item in report["skipped"])
    verbs = {"added": "Would add", "updated": "Would update"} if report["dry_run"] else {}
    yield from (f"{verb} {slug}" for outcome, verb in verbs.items() for slug in report[outcome])
    added, updated, present, skipped = (
        len(report[key]) for key in ("added", "updated", "present", "skipped")
    )
    summary = f"{added} added, {updated} updated, {present} already there, {skipped} skipped."
    yield f"Dry run, nothing stored: {summary}" if report["dry_run"] else summary


def export(parser: ArgumentParser) -> Run:
    parser.add_argument("path", metavar="PATH", type=Path, help="a folder for Markdown, or a .jsonl file")
    parser.add_argument(
        "--format",
        choices=("markdown", "jsonl"),
        help="only jsonl holds the history (default: by PATH's ending)",
    )
    parser.add_argument(
        "--repository", metavar="R", help="only this one's (default: all that the token sees)"
    )
    add_json_option(parser)

    def run(options: Namespace) -> None:
        by_ending = "jsonl" if options.path.suffix.lower() in (*histories.SUFFIXES, ".json") else "markdown"
        write = (
            exporting.write_lines if (options.format or by_ending) == "jsonl" else exporting.write_markdown
        )
        repository = options.repository and checked_repository(options.repository)
        server = Server.of(find_checkout(Path.cwd()), repository=repository)
        count = write(options.path, exporting.Export(server, repository))
        result = {"exported": count, "path": str(options.path)}
        show(
            options,
            result,
            lambda _: [f"Exported {count} {'memory' if count == 1 else 'memories'} to {options.path}."],
        )

    return run
