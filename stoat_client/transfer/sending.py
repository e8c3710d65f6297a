"""Sends drafts to the server in batches, and keeps count of what became of them."""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import chain, count

from stoat_client.connection import Json, Server
from stoat_client.errors import Refused
from stoat_client.transfer.drafts import Draft, Skipped, import_key
from stoat_client.transfer.ordering import Phase, interleaved, still_to_send
from stoat_client.transfer.spool import loaded
from stoat_common.limits import MAX_REQUEST_BYTES

# Small, so that no request keeps the server busy for long.
_BATCH_STEPS = 10
_BATCH_BYTES = 64_000
_MAX_STEP_BYTES = MAX_REQUEST_BYTES - 1000
_BATCH_SECONDS = 120


@dataclass
class Report:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    present: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def send(server: Server, drafts: Sequence[Draft], *, dry_run: bool, on_step: Callable[[], object]) -> Report:
    """Every memory is recorded before any history goes on, so that a link may point forward."""
    report = Report()
    slugs: dict[str, str | None] = {}
    outcomes: dict[str, str] = {}
    arrived: list[tuple[Draft, Json]] = []
    first_steps = ({**draft.first, "type": "MemoryRecorded"} for draft in drafts)
    results = _results(server, first_steps, dry_run)
    for draft, result in zip(drafts, _as_if_stored(drafts, results) if dry_run else results, strict=True):
        on_step()
        slugs.update(dict.fromkeys(draft.names, result["slug"]))
        if result["slug"]:
            outcomes.setdefault(result["slug"], result["outcome"])
            arrived.append((draft, result))
        else:
            report.skipped.append(Skipped(draft.source, result["reason"]))
    histories = [_later_steps(draft, result, slugs, report) for draft, result in arrived]
    later = _dry_run_results(server, histories, outcomes) if dry_run else _replay(server, histories)
    for index, step, result in later:
        on_step()
        if result["outcome"] == "skipped":
            report.skipped.append(Skipped(f"{arrived[index][0].source}, {step['type']}", result["reason"]))
        elif result["outcome"] == "updated" and outcomes[result["slug"]] == "present":
            outcomes[result["slug"]] = "updated"
    for slug, outcome in outcomes.items():
        getattr(report, outcome).append(slug)
    return report


def _later_steps(
    draft: Draft, first_result: Json, slugs: dict[str, str | None], report: Report
) -> list[Json]:
    """Those that the memory lacks, under the slugs that the memories got here."""
    steps = []
    for step in still_to_send(draft.first, draft.later, first_result.get("latest", [])):
        arguments = {**step["arguments"], "slug": first_result["slug"]}
        if isinstance(target := arguments.get("target"), str):
            arguments["target"] = slugs.get(target, target)
            if arguments["target"] is None:
                report.skipped.append(Skipped(f"{draft.source}, link", f"its target {target} was skipped."))
                continue
        steps.append({**step, "arguments": arguments})
    return steps


def _as_if_stored(drafts: Sequence[Draft], results: Iterable[Json]) -> Iterator[Json]:
    """A dry run forgets each batch, so the server sees neither a copy nor a slug from an earlier one."""
    added: dict[str, str] = {}  # slugs, by key and by content
    taken: set[str] = set()
    for draft, result in zip(drafts, results, strict=True):
        arguments = loaded(draft.first["arguments"])
        names = [draft.first["key"], *draft.first.get("other_keys", [])]
        if draft.first.get("follows_source") and not arguments.get("slug"):
            names.append(import_key(*(arguments.get(name) for name in ("title", "body", "applies_to"))))
        copy = next((added[name] for name in names if name in added), None)
        if copy and result["slug"]:
            yield {**result, "outcome": "present", "slug": copy}
        elif result["outcome"] == "added":
            stem = re.sub(r"-\d+$", "", result["slug"]) if result["slug"] in taken else result["slug"]
            forms = chain([result["slug"]], (f"{stem}-{number}" for number in count(2)))
            slug = next(form for form in forms if form not in taken)
            taken.add(slug)
            added.update(dict.fromkeys(names, slug))
            yield {**result, "slug": slug}
        else:
            yield result


def _dry_run_results(
    server: Server, histories: Sequence[Sequence[Json]], outcomes: dict[str, str]
) -> Iterator[tuple[int, Json, Json]]:
    """The server can try a note's step if its memories exist. Any other step would be an update."""
    for index, step, _ in interleaved(histories):
        slug, target = step["arguments"]["slug"], step["arguments"].get("target")
        if step.get("at") or "added" in (outcomes[slug], outcomes.get(str(target))):
            yield index, step, {"outcome": "updated", "slug": slug}
        else:
            yield index, step, _call(server, [step], dry_run=True)[0]


def _replay(server: Server, histories: Sequence[Sequence[Json]]) -> Iterator[tuple[int, Json, Json]]:
    """Each step's outcome. A kept link that is refused is retried once the removed links are gone."""
    ordered = list(interleaved(histories))
    results = _results(server, (step for _, step, _ in ordered), dry_run=False)
    refused = []
    for (index, step, phase), result in zip(ordered, results, strict=True):
        if phase is Phase.KEPT_SUPERSEDES_LINK and result["outcome"] == "skipped":
            refused.append((index, step))
        else:
            yield index, step, result
    results = _results(server, (step for _, step in refused), dry_run=False)
    for (index, step), result in zip(refused, results, strict=True):
        yield index, step, result


def _results(server: Server, steps: Iterable[Json], dry_run: bool) -> Iterator[Json]:
    batch: list[Json] = []
    size = 0
    for planned in steps:
        step = {**planned, "arguments": loaded(planned["arguments"])}
        step_size, slug = len(json.dumps(step)) + 1, step["arguments"].get("slug")
        # A request takes one step for each memory.
        repeats = slug and any(other["arguments"].get("slug") == slug for other in batch)
        if batch and (repeats or len(batch) == _BATCH_STEPS or size + step_size > _BATCH_BYTES):
            yield from _call(server, batch, dry_run)
            batch, size = [], 0
        if step_size > _MAX_STEP_BYTES:
            yield _skipped("it is larger than a request may be, 1 MB.")
        else:
            batch.append(step)
            size += step_size
    if batch:
        yield from _call(server, batch, dry_run)


def _call(server: Server, batch: list[Json], dry_run: bool) -> list[Json]:
    while True:
        try:
            answer = server.call("import_memories", {"steps": batch, "dry_run": dry_run}, _BATCH_SECONDS)
            return list(answer["outcomes"])
        except Refused as refusal:
            if refusal.status == HTTPStatus.TOO_MANY_REQUESTS:
                time.sleep(refusal.problem()["retry_after"])
            elif refusal.status not in (HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.BAD_REQUEST):
                raise
            elif len(batch) == 1:
                return [_skipped(str(refusal))]
            else:  # one unstorable step refuses its whole request
                return [result for step in batch for result in _call(server, [step], dry_run)]


def _skipped(reason: str) -> Json:
    return {"outcome": "skipped", "slug": None, "reason": reason}
