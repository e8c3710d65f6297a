"""A node's evidence, as the rows of a table."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

from django.conf import settings

from memories.review.code_hosts import pages_of
from plans.board import NodeState
from plans.references import References, references

_COMMITS = ("commit", "merge_commit_sha", "head")


class Row(NamedTuple):
    label: str
    text: str = ""
    link: str | None = None
    references: References | None = None


def evidence_rows(node: NodeState) -> list[Row]:
    evidence = node.outcome.evidence if node.outcome else {}
    return list(_rows(node, evidence))


def _rows(node: NodeState, evidence: Mapping[str, Any], prefix: str = "") -> Iterator[Row]:
    repository = node.spec.repository
    for name, value in evidence.items():
        label = prefix + name.replace("_", " ")
        if value is None or name == "memory":  # which the page links to
            continue
        if isinstance(value, dict):
            yield from _rows(node, value, f"{label} ")
        elif isinstance(value, bool):
            yield Row(label, "yes" if value else "no")
        elif name in _COMMITS:
            yield Row(label.removesuffix(" sha"), references=references(repository, [value]))
        elif name in ("commits", "pull_requests"):
            yield Row(label, references=references(repository, **{name: value}))
        elif name == "url":  # as the code host gave it
            yield Row("address", value, value if value.startswith(("https://", "http://")) else None)
        else:
            text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            yield Row(label, text, _link(node, name, evidence))


def _link(node: NodeState, name: str, evidence: Mapping[str, Any]) -> str | None:
    spec, pages = node.spec, pages_of(node.spec.repository)
    if spec.checks and name in ("checks", "failed", "ref") and pages and evidence.get("commit"):
        return pages.checks(evidence["commit"])
    if spec.registry and name == "version":
        page = settings.RELEASE_PAGES[spec.registry].replace("{package}", quote(spec.package, safe="@/"))
        return page.replace("{version}", quote(spec.version)) or None
    return None


def number_of(node: NodeState) -> References:
    """The node's own issue or pull request."""
    if node.number and node.spec.rules.is_pull_request:
        return references(node.spec.repository, pull_requests=[str(node.number)])
    return references(node.spec.repository, issue=node.number)
