"""A note, a rule, a decision record or what Stoat exported: one memory, or one for each section if long."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from stoat_client.connection import Json
from stoat_client.errors import StoatError
from stoat_client.git import checked_repository
from stoat_client.transfer import restructured_text, rules
from stoat_client.transfer.drafts import Destination, Draft, import_key, parse_time, title_and_body
from stoat_client.transfer.front_matter import FrontMatter, split_front_matter
from stoat_client.transfer.sections import LONG_PAGE, MAX_BODY, says_something, sections_of, without_policy
from stoat_client.transfer.statuses import is_retired, status_of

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
_ADR = re.compile(r"(?<![a-z])adr(?![a-z])", re.IGNORECASE)
_DECISION = re.compile(r"^#+[ \t]*decision\b", re.IGNORECASE | re.MULTILINE)
_DATE = re.compile(r"^[-*_: ]*date[*_]*:[*_ ]*(\S+)", re.IGNORECASE | re.MULTILINE)


def read_note(path: Path, label: str, page: str, destination: Destination) -> list[Draft]:
    keys, text = split_front_matter(page)
    if keys.text(EXPORT_MARK):
        return [_whole(path, label, keys, text, destination)]
    is_rst = path.suffix.lower() == restructured_text.SUFFIX
    text = restructured_text.with_markdown_headings(text) if is_rst else without_policy(text)
    whole = _whole(path, label, keys, text, destination)
    arguments, checkout = whole.first["arguments"], destination.checkout
    if is_rst and not says_something(re.sub(r"(?m)^#+ .*", "", text)):
        raise StoatError("it has no text of its own.")
    whole.first["document"] = True
    relative = destination.relative(path) if checkout and checkout.repository else None
    if rules.is_rule(path, keys):
        arguments["applies_to"] = arguments["applies_to"] or rules.applies_to(keys, relative)
        whole.places = [[relative]] if relative and not arguments["anchors"] else []
    # Half of a decision would mislead, and the anchors that a note lists are for all of it.
    limit = MAX_BODY if arguments["kind"] == "decision" or arguments["anchors"] else LONG_PAGE
    if len(arguments["body"]) <= limit:
        return [whole]
    return list(_in_sections(whole, path, page, relative)) or [whole]


def _in_sections(whole: Draft, path: Path, page: str, relative: str | None) -> Iterator[Draft]:
    """The first stands for the page in links."""
    key, arguments = whole.first["key"], whole.first["arguments"]
    seen: Counter[str] = Counter()
    for section in filter(lambda section: says_something(section.body), sections_of(path, page)):
        is_first = not seen
        seen[section.name] += 1
        title = ": ".join(dict.fromkeys([arguments["title"], *section.headings]))
        wording = title_and_body(f"{title} ({section.part})" if section.part else title, section.body)
        first = {"key": import_key(key, section.name, seen[section.name]), "page": key}
        yield Draft(
            f"{whole.source}#{section.name}" if section.name else whole.source,
            whole.first | first | {"arguments": arguments | wording},
            [step for step in whole.later if is_first or step["type"] == "MemoryArchived"],
            whole.names if is_first else (),
            [[f"{relative}#{selector}" for selector in section.selectors]] if relative else [],
        )


def note_key(path: Path, destination: Destination, title: str = "") -> str:
    if relative := destination.relative(path):
        repository = destination.checkout and destination.checkout.repository
        return import_key(destination.repository, repository, relative)
    # With the title, since a path outside a checkout may be used again for something else.
    return import_key(destination.repository, path.resolve().as_posix(), title)


def _whole(path: Path, label: str, keys: FrontMatter, text: str, destination: Destination) -> Draft:
    if keys.text("type").lower() == "user":
        raise StoatError("it is a personal note.")
    arguments = {
        **_wording(path, keys, text),
        **_place(keys, destination),
        "kind": _kind(path, keys, text),
        "tags": _tags(keys),
        "applies_to": keys.patterns("applies_to"),
        "slug": keys.text("slug") if keys.text(EXPORT_MARK) else None,
        "immutable": keys.flag("immutable"),
        # Nothing says which code the text was true of, so these are unverified until someone confirms them.
        "anchors": keys.items("anchors"),
    }
    stated_date = _DATE.search(text)
    at = parse_time(keys.text("created", "date", "modified") or (stated_date[1] if stated_date else ""))
    author = {name: keys.section("author").text(name) or None for name in ("person", "agent", "session")}
    author["person"] = author["person"] or ", ".join(keys.items("author", "authors", "deciders")) or None
    slug = arguments["slug"]
    key = import_key(slug, at) if slug else note_key(path, destination, arguments["title"])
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
    if rules.is_rule(path, keys):
        return "convention"
    status = status_of(keys, text)
    is_called_one = _ADR.search(f"{path.stem} {keys.text('title')} {text.lstrip()[:20]} {status}")
    looks_like_a_decision = bool(status and (is_called_one or _DECISION.search(text)))
    in_decision_folder = _DECISION_FOLDERS.fullmatch(path.absolute().parent.name)
    return "decision" if looks_like_a_decision or in_decision_folder else "reference"


def _tags(keys: FrontMatter) -> list[str]:
    tags = keys.items("tags", "tag", "keywords")
    if keys.text(EXPORT_MARK):
        return tags
    if len(tags) == 1 and not re.search("[,;]", keys.text("tags", "tag", "keywords") or ","):
        tags = tags[0].split()  # one string with no commas: `db ops`, or `#db #ops`
    return [tag for tag in (tag.lstrip("#") for tag in tags) if tag]


def _later_steps(keys: FrontMatter, text: str, kind: str) -> list[Json]:
    steps = [
        {"type": "MemoryLinked", "arguments": {"relation": relation, "target": target}}
        for relation in RELATIONS
        for target in keys.items(relation.replace("-", "_"))
    ]
    if keys.flag("archived"):
        steps.append({"type": "MemoryArchived", "arguments": {}})
    # A decision that no longer holds must not be recalled as one that does.
    elif kind == "decision" and not keys.text(EXPORT_MARK) and is_retired(status := status_of(keys, text)):
        reason = f"Its status is: {' '.join(status.split())[:200]}"
        steps.append({"type": "MemoryArchived", "arguments": {"reason": reason}})
    return steps
