"""Which commit messages explain a reason, and what is worth keeping of one."""

import re

from stoat_client.transfer.commits.log import Commit

_MAX_LENGTH = 8000
_LEAST_WORDS = 12  # in the whole message
_LEAST_FOREIGN_LETTERS = 100


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_BOT = _any_of(
    r"\[bot]",
    r"\bbot\b",
    r"\b(?:project|group)_\d+_bot",
    r"dependabot|renovate|greenkeeper|github-actions|semantic-release",
)
# Subjects of work that decides nothing about behaviour.
_ROUTINE = _any_of(
    r"^(?:\S+: )?(?:bump|merge|squashed|release v?\d|version v?\d|prepare (?:for )?(?:release|v?\d))",
    r"^(?:\S+: )?(?:update|upgrade)(?: to |\b.*(?:\bto v?\d+\.\d|\bdependenc|\bdeps\b))",
    r"^(?:docs?|style|tests?|deps|release\w*)(?:\(.*?\))?!?:",
    r"^\w+\((?:deps|release)",
    r"^(?:fixup!|squash!|wip\b|v?\d+\.\d+\.\d+)",
    r"\b(?:typos?|spelling|whitespace|reformat\w*|gofmt|pep ?8|flake8|(?:go)?lint\w*|docstrings?)\b",
)
# Lines that say nothing of the change.
_BOILERPLATE = _any_of(
    r"^[\w-]+-(?:by|id|on|to|url):",
    r"^(?:cc|bug|pr|refs?|reviewers?|subscribers|differential revision|test plan):",
    r"^(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|see|updates?|refs?):?"
    r"(?>[ ,]+(?:https?:\S+|[\w/-]*#\d+))+\.?$",
    r"^see merge request \S*!\d+$",
    r"^\(cherry picked from",
    r"^this reverts commit \w+\.?$",
    r"^[-*] \[[ x]]",
    r"^[-=_*]{3,}$",
    r"^\W*generated (?:with|by) ",
    r"^[_*]*please (?:describe|include|explain|provide|delete|check|make sure)\b",
)
_SQUASHED = re.compile(r"\(#\d+\)$")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_HEADING = re.compile(r"#{1,6} +(\S.*)|\*\*([^*]+)\*\*:?")
_FORM_SECTION = _any_of(r"check ?list|types? of change|\btest(?:s|ed|ing)?\b|screenshot|reviewer|licen[sc]e")
_WHY_SECTION = _any_of(r"^(?:why|motivation|rationale|reason|problem)\b")
# Words that give a cause, a purpose, or what went wrong before.
_REASON = _any_of(
    r"\b(?:because|otherwise|therefore|due to|so that|in order to|the reason|rationale|root cause)\b",
    r"\bsince (?:the|it|we|they|this|that|there|a|an|some|all|you)\b",
    r"(?:, |\b(?=so (?:we|it|they|the|you|there)\b))(?:so|as (?:it|we|they|this|that|the|there))\b",
    r"\b(?:to|this|which|that|will|and) (?:avoids?|prevents?|ensures?|guards?|protects?)\b",
    r"\b(?:caus(?:es?|ed|ing)|(?:led|leads?|leading) to|result(?:s|ed|ing) in)\b",
    r"\b(?:(?:this|which) (?:meant|made)|on purpose|deliberately|intentionally)\b",
    r"\b(?:previously|used to be|before this (?:commit|change|patch|fix)|turn(?:s|ed) out)\b",
    r"\b(?:the (?:problem|issue|bug) (?:is|was)|work(?:s|ing)? ?around)\b",
    r"\b(?:would|could) (?:\w+ )?(?:fail|break|crash|panic|hang|deadlock|leak|lose|raise|throw|overflow)\b",
    r"\b(?:is|are|was) (?:needed|required|necessary) (?:for|by|to|when)\b",
    r"\b(?:hence|thus|as long as|no need to|it is better|not intended|even though|has meant|which forces)\b",
    r"\b(?:this|which) (?:will )?(?:allows|enables (?:us|users)|helps?|lets)\b",
    r"\bmak(?:es?|ing) (?:it|this|them) (?:\w+ )?(?:hard|eas|(?:im)?possible|difficult)",
    r"(?:^|\. )(?:as|since) (?!of|a |an |per|in |\w+ed\b)[^.]{10,200},|\bwhen [^.]{10,200} would\b",
)
_ENGLISH = _any_of(r"\b(?:the|this|that|and|to|of|for|with|it|not|when|from|add|fix|use|remove|update)\b")


def why_left_out(commit: Commit) -> str | None:
    """What can be told without reading the commit's changes."""
    if len(commit.parents) > 1:
        return "merges"
    if _BOT.search(f"{commit.author} {commit.email.partition('@')[0]}"):
        return "by bots"
    if _ROUTINE.search(commit.subject[:_MAX_LENGTH]):
        return "routine"
    return None if _explains(commit) else "with no reason given"


def explanation(commit: Commit) -> str:
    """The message below its subject, without trailers or what a pull request's template put there."""
    body = _COMMENT.sub("", commit.message.partition("\n")[2])[:_MAX_LENGTH]
    kept: list[str] = []
    heading, is_code, is_form = "", False, False
    for line in body.splitlines():
        is_code ^= line.lstrip().startswith("```")
        if not is_code and (found := _HEADING.fullmatch(line.strip())):
            name = found[1] or found[2]
            is_form = bool(_FORM_SECTION.search(name))
            heading = "Why: " if _WHY_SECTION.search(name) else ""
        elif not is_form and (is_code or not _BOILERPLATE.search(line.strip())):
            kept.append(heading + line.rstrip() if line.strip() else "")
            heading = "" if line.strip() else heading
    paragraphs = re.split(r"\n{2,}", "\n".join(kept).strip("\n"))
    if _SQUASHED.search(commit.subject):  # it lists its commits' subjects, mostly answers to a review
        paragraphs = [one for one in paragraphs if "\n" in one or not one.startswith("* ")]
    return "\n\n".join(paragraphs)


def _explains(commit: Commit) -> bool:
    paragraphs = _FENCED.sub("", explanation(commit)).split("\n\n")
    prose = " ".join(" ".join(paragraphs).split())
    message = f"{commit.subject[:_MAX_LENGTH]}. {prose}"
    if not _ENGLISH.search(prose) and _is_long_prose(paragraphs):
        return True  # in another language, only length tells
    is_reasoned = _REASON.search(message) or any(_WHY_SECTION.search(one) for one in paragraphs)
    return bool(is_reasoned) and len(message.split()) >= _LEAST_WORDS


def _is_long_prose(paragraphs: list[str]) -> bool:
    """Lists, output and code do not count. A letter outside ASCII mostly says more than one inside it."""
    sentences = [one for one in paragraphs if one[:1].isalpha() and one.endswith((".", "。"))]
    words = [word for one in sentences for word in re.split(r"[\s,。、，]+", one) if word.isalpha()]
    return len("".join(words).encode()) >= _LEAST_FOREIGN_LETTERS
