"""Finds where a person lays down a rule that outlasts the task. It knows English only."""

import re

from stoat_client.hooks.queries import SENTENCE_END

_READ = 2_000  # characters at each end. What lies between them was most likely pasted.
_PASTED = re.compile(r"^[ ]*(```|~~~).*?(?:^[ ]*\1|\Z)|^[ ]*[>|][^\n]*", re.MULTILINE | re.DOTALL)
_QUOTATION = re.compile(r'"[^"\n]*"|“[^”\n]*”')

_OPENING = r"(?:^|[,;:] |\b(?:and|but|also|please|so|just) )"
_HERE = r"(?:here|in (?:this|our) (?:repo|repository|project|codebase|code base|team|company))\b"
_ACT = (
    r"(?:use|run|call|put|keep|store|write|add|commit|push|merge|deploy|edit|touch|change|delete|import|mock"
    r"|log|name|prefer|go|return|check|test|wrap|pass|make|do|allow|ship|hard-?code|modify|create|update)\b"
)
_RULES = (
    # Asks for it to be kept.
    rf"{_OPENING}(?:remember(?: that\b| this\b|[:,]| we\b| to (?:always|never)\b))",
    r"\b(?:keep|bear) in mind\b",
    r"\b(?:make a note|note (?:this|that) down|don't forget that|for future reference)\b",
    r"\b(?:from now on|going forward)\b",
    rf"{_OPENING}(?:next time|in (?:the )?future),? (?:please|don't|{_ACT})",
    # Says how the team works.
    rf"\bwe (?:(?:should|must) )?(?:always|never) {_ACT}",
    rf"\bwe (?:don't|do not|only) {_ACT}",
    rf"\bwe {_ACT}.*(?:\b{_HERE}|, not\b|\binstead of\b|\brather than\b)",
    r"\b(?:our|the team's|the|house) (?:convention|policy|rule|standard)s? (?:here )?(?:is|are)\b",
    r"\bnot how we\b|\bI(?:'ve| have)? (?:already )?told you\b",
    # Gives a standing order.
    rf"{_OPENING}(?:always|never|don't ever) {_ACT}",
    rf"\b(?:don't|do not) {_ACT}.* in (?:this|our) (?:repo|repository|project|codebase)\b",
)
_RULE = re.compile("|".join(_RULES), re.IGNORECASE)
# In a first prompt these specify the task. After the agent's work, they correct it.
_CORRECTION = re.compile(
    rf"\b(?:should|must) (?:always|never)\b|^no\b.*\bwe {_ACT}|^in (?:this|our) (?:repo|project|codebase)\b",
    re.IGNORECASE,
)
_ONLY_FOR_NOW = re.compile(r"\b(?:for now|this time|this once|today|yet)\b", re.IGNORECASE)


def stated_rule(prompt: str, *, follows_work: bool) -> str:
    """The sentence that states it, and the next, which often gives the reason. Empty if there is none."""
    if prompt.lstrip().startswith("<"):  # an agent's own notification, which comes as a prompt
        return ""
    own_words = _PASTED.sub("", prompt).replace("\u2019", "'")
    if len(own_words) > 2 * _READ:
        # Whole sentences only: half of a secret would not be recognised as one.
        start, end = SENTENCE_END.split(own_words[:_READ]), SENTENCE_END.split(own_words[-_READ:])
        own_words = "\n".join([*start[:-1], *end[1:]])
    sentences = [sentence.strip(" -*\t\r") for sentence in SENTENCE_END.split(own_words)]
    for position, sentence in enumerate(sentences):
        said = _QUOTATION.sub("", sentence)
        if said.endswith("?") or _ONLY_FOR_NOW.search(said):
            continue
        if _RULE.search(said) or (follows_work and _CORRECTION.search(said)):
            return " ".join(sentences[position : position + 2])
    return ""
