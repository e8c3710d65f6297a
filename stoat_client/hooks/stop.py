"""`stoat hook stop`: what an agent is asked to do before its turn ends."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from stoat_client.anchors.history import History
from stoat_client.anchors.review import stale_memories
from stoat_client.anchors.sync import Synced
from stoat_client.connection import Json
from stoat_client.hooks import messages, usage
from stoat_client.hooks.lessons.finding import Lesson, unrecorded_lessons
from stoat_client.hooks.offered import Offered
from stoat_client.hooks.own_work import OwnWork
from stoat_client.hooks.run import HookRun, offer_key

# With the marks of quotation, this stays under the 10,000 characters at which agents cut a hook's reply.
_REVIEWED_CHARACTERS = 6_000
_MAX_LESSONS, _MAX_ANCHORS = 2, 4


class Request(NamedTuple):
    text: str
    subjects: list[str]  # a session is asked about each only once
    slugs: tuple[str, ...] = ()  # of the memories that it shows


def before_stopping(run: HookRun) -> Json | None:
    # Apart from what the session was offered, which is forgotten when its context is compacted.
    asked = Offered(run.server.login, run.payload.session, "stop hook")
    with History(run.checkout.root) as history:
        work = OwnWork(history, run.turn.start_in(run.checkout))
        requests = [request for reason in _REASONS if (request := reason(run, work, asked))]
    if not requests:
        run.turn.end()
        return None
    if run.payload.is_continuing:  # the turn stays open, so that the next one's end asks
        return None
    # An agent that runs two sets of hooks runs this twice at once.
    made = [request for request in requests if all(map(asked.claim, request.subjects))]
    if not made:
        return None
    if slugs := [slug for request in made for slug in request.slugs]:
        usage.note(run.payload, run.checkout, "stop", slugs)
    texts = [request.text for request in made]
    # Never a reason to keep the agent from stopping, so it is not among `_REASONS`.
    if "ratings" not in asked and run.given.to_check() and _may_write(run) and asked.claim("ratings"):
        texts.append(messages.RATING_REQUEST)
    return run.payload.keep_going("\n\n".join(texts))


def _may_write(run: HookRun) -> bool:
    return bool(run.synced.state.team.get("may_write"))


def _settle_stale_memories(run: HookRun, work: OwnWork, asked: Offered) -> Request | None:
    if not work.exists():
        return None
    subjects = {}

    def is_news(memory: Json, synced: Synced) -> bool:
        subject = subjects[memory["slug"]] = offer_key(memory)
        return memory["trust"] == "stale" and subject not in asked and work.made_stale(memory, synced)

    # With no session, what is shown here can be confirmed through `stoat mcp`, whose session may differ.
    server = run.server._replace(session=None)
    review = stale_memories(
        server, run.checkout, touched=work.touched, keep=is_news, characters=_REVIEWED_CHARACTERS
    )
    if not review["memories"]:
        return None
    text = messages.settle_request(review["memories"], review["remaining"])
    slugs = tuple(memory["slug"] for memory in review["memories"])
    return Request(text, [subjects[slug] for slug in slugs], slugs)


def _record_lessons(run: HookRun, work: OwnWork, asked: Offered) -> Request | None:
    lessons = {f"lesson {lesson.text}": lesson for lesson in unrecorded_lessons(run.payload.session)}
    subjects = [subject for subject in lessons if subject not in asked]
    if not (subjects and _may_write(run)):
        return None
    latest = [lessons[subject] for subject in subjects[-_MAX_LESSONS:]]
    anchored = [(lesson, _suggested_anchors(lesson, work, run.checkout.root)) for lesson in latest]
    return Request(messages.lesson_request(anchored), subjects)


def _suggested_anchors(lesson: Lesson, work: OwnWork, root: Path) -> list[str]:
    """From the files that were edited for it, by whatever tool. The last edit is most often the fix."""
    written = {}
    for path in work.paths():
        with suppress(OSError):
            when = (root / path).stat().st_mtime
            if root / path in lesson.files or lesson.began <= when <= lesson.ended:
                written[path] = when
    paths = sorted(written, key=lambda path: -written[path])[:_MAX_ANCHORS]
    targets = (target for path in paths for target in work.edited_targets(path))
    return [str(target) for target in islice(targets, _MAX_ANCHORS)]


# Each reason to keep an agent from stopping.
_REASONS = (_settle_stale_memories, _record_lessons)
