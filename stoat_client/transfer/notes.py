"""One Markdown file as one memory: a note, a decision record, an auto-memory, or what Stoat exported."""

import re
from pathlib import Path

from stoat_client.connection import Json
from stoat_client.errors import StoatError
from stoat_client.git import checked_repository
from stoat_client.transfer.drafts import Destination, Draft, import_key, parse_time, title_and_body
from stoat_client.transfer.front_matter import FrontMatter

EXPORT_MARK = "stoat_export"
RELATIONS = ("example-of", "supersedes", "explains", "contradicts")

_KINDS = {
    **{kind: kind for kind in ("decision", "gotcha", "convention", "how-to", "reference", "todo")},
    "adr": "decision",
    "howto": "how-to",
    "feedback": "convention",  # Claude Code's word for how people want things done
}
_DECISION_FOLDERS = re.compile(r"adrs?|.*decisions?(?:[-_ ]records?)?", re.IGNORECASE)
_TITLE = re.compile(r"\A\s*(?:#[ \t]+(.+?)(?:[ \t]+#+)?|(.+)\n=+)[ \t]*(?:\n|\Z)")
_STATUS = re.compile(
    r"^(?:#+[ \t]*status:?[ \t]*\n+|[-*_ ]*status[*_]*:[*_ ]*)(.+)", re.IGNORECASE | re.MULTILINE
)
_DECISION = re.compile(r"^#+[ \t]*decision\b", re.IGNORECASE | re.MULTILINE)
_DATE = re.compile(r"^[-*_ ]*date[*_]*:[*_ ]*(\S+)", re.IGNORECASE | re.MULTILINE)
_RETIRED = re.compile(r"\W*(?:super[sc]eded|deprecated|rejected|obsolete|withdrawn)\b", re.IGNORECASE)


def read_note(path: Path, label: str, keys: FrontMatter, text: str, destination: Destination) -> Draft:
    if keys.text("type").lower() == "user":
        raise StoatError("it is a personal note.")
    arguments = {
        **_wording(path, keys, text),
        **_place(keys, destination),
        "kind": _kind(path, keys, text),
        "tags": _tags(keys),
        "slug": keys.text("slug") if keys.text(EXPORT_MARK) else None,
        "immutable": keys.flag("immutable"),
        # Nothing says which code the text was true of, so these are unverified until someone confirms them.
        "anchors": keys.items("anchors"),
    }
    stated_date = _DATE.search(text)
    at = parse_time(keys.text("created", "date", "modified") or (stated_date[1] if stated_date else ""))
    author = {name: keys.section("author").text(name) or None for name in ("person", "agent", "session")}
    author["person"] = author["person"] or ", ".join(keys.items("author", "authors", "deciders")) or None
    if arguments["slug"]:
        key = import_key(arguments["slug"], at)
    elif relative := destination.relative(path):
        key = import_key(
            destination.repository, destination.checkout and destination.checkout.repository, relative
        )
    else:
        # With the title, since a path outside a checkout may be used again for something else.
        key = import_key(destination.repository, path.resolve().as_posix(), arguments["title"])
    first = {"key": key, "follows_source": True, "at": at, "author": author, "arguments": arguments}
    return Draft(label, first, _later_steps(keys, text, arguments["kind"]), [arguments["slug"] or path.stem])


def _wording(path: Path, keys: FrontMatter, text: str) -> Json:
    title, heading = keys.text("title"), _TITLE.match(text)
    if keys.text(EXPORT_MARK):
        return {"title": title, "body": text.strip("\n")}
    if heading and title in ("", stated := heading[1] or heading[2]):
        title, text = stated, text[heading.end() :]
    if (summary := keys.text("description", "summary")) and summary not in text:
        text = summary + "\n\n" + text.lstrip("\n")
    if not (title or text.strip()):
        raise StoatError("it is empty.")
    name = keys.text("name") or path.stem
    return title_and_body(title or (name if " " in name else re.sub(r"[-_]+", " ", name).capitalize()), text)


def _place(keys: FrontMatter, destination: Destination) -> Json:
    """Only Stoat's own exports set the scope: other tools mean other things by `scope`."""
    if not keys.text(EXPORT_MARK):
        return {"repository": destination.repository}
    repository = keys.text("repository")
    return {
        "scope": keys.text("scope") or None,
        "repository": checked_repository(repository) if repository else None,
        "plan": keys.text("plan") or None,
    }


def _kind(path: Path, keys: FrontMatter, text: str) -> str:
    for key in ("kind", "type", "category"):
        if kind := _KINDS.get(re.sub(r"[\s_]+", "-", keys.text(key).lower())):
            return kind
    looks_like_a_decision = bool(_status(keys, text) and _DECISION.search(text))
    in_decision_folder = _DECISION_FOLDERS.fullmatch(path.absolute().parent.name)
    return "decision" if looks_like_a_decision or in_decision_folder else "reference"


def _tags(keys: FrontMatter) -> list[str]:
    tags = keys.items("tags", "tag", "keywords")
    if keys.text(EXPORT_MARK):
        return tags
    if len(tags) == 1 and not re.search("[,;]", keys.text("tags", "tag", "keywords") or ","):
        tags = tags[0].split()  # one string with no commas: `db ops`, or `#db #ops`
    return [tag for tag in (tag.lstrip("#") for tag in tags) if tag]


def _status(keys: FrontMatter, text: str) -> str:
    stated = _STATUS.search(text)
    return keys.text("status") or (stated[1] if stated else "")


def _later_steps(keys: FrontMatter, text: str, kind: str) -> list[Json]:
    steps = [
        {"type": "MemoryLinked", "arguments": {"relation": relation, "target": target}}
        for relation in RELATIONS
        for target in keys.items(relation.replace("-", "_"))
    ]
    if keys.flag("archived"):
        steps.append({"type": "MemoryArchived", "arguments": {}})
    # A decision that no longer holds must not be recalled as one that does.
    elif kind == "decision" and not keys.text(EXPORT_MARK) and _RETIRED.match(status := _status(keys, text)):
        steps.append({"type": "MemoryArchived", "arguments": {"reason": f"Its status is: {status[:200]}"}})
    return steps
