"""Whether a condition holds in a file. A quotation is a run of whole tokens, so layout does not count."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from stoat_client.fingerprints.formats import format_of
from stoat_client.fingerprints.outlines import decoded
from stoat_client.fingerprints.parts import Part, Unanchorable, Unreadable
from stoat_client.fingerprints.sources import MAX_PARSED_BYTES, Source
from stoat_common.anchors.conditions import Claim, Condition

_TOKEN = re.compile(
    r"""(?:v(?=\d+\.[\d*]))?(?P<number>\d+\.\d+\.\d+-\w+(?:\.\w+)*
    |\d+(?:\.\d+)+[.-](?i:snapshot|alpha|beta|rc|dev|post)(?:\.?\d+)?\b
    |(?<=\d\d-)\d\d(?=T\d\d)  # a timestamp's day
    |\d\w*(?:\.\d\w*)*)
    |\w+|[<>=!~+*/%&|^-]=+|&&|\|\||[-=]>|\S""",
    re.VERBOSE,
)
_STRING = r""""(?:\\.|[^"\\\n])*+"|(?<!\w\w\w)'(?:\\.|[^'\\\n])*+'"""
_TRAILING_COMMA = re.compile(r"\n,(?=\n[)\]}>]|$)")
_GAP = re.compile(r"\s(?:\.\.\.|…)\s")
_ANY_VERSION = re.compile(r"(?<=\d)\n\.\n\*(?=\n)")  # the end of `4.*`, as tokens
_ASSIGNED_VALUE = re.compile(r"[^=]*=\s*([^\n,\[{]{1,100}?)[\s;,]*")  # but not a collection
_ASSIGNED_NAME = re.compile(r"\b(\w++) *=(?![=>])")
_DATA_PUNCTUATION = frozenset('":=,[]{}')  # JSON, TOML and YAML each have several ways to write one value
# A name that is not called, and is no attribute, constant, type, keyword argument or truth value.
_VARIABLE = re.compile(r"(?<![\w.:])(?!(?:true|false|null|nil|not|and|or)\b)[a-z_]\w*+(?![(=:])")
_ADDED_ARGUMENT = r"(?>(?:\n[^\n(),]+){1,8}\n,)??"  # as tokens
_MAX_ADDED = 4  # each place that may have one doubles the search
# Like a setting: a quotation that stood on one line, as `limit ... = 3` does, may not be pieced together.
_FAR_APART, _MAX_SKIPPED = "far apart", 20  # tokens
_MAX_SEARCHED = 2000  # characters after a run, for the next one
_COMPONENTS = (".vue", ".svelte")  # their reader sees only their scripts
# Where the same tokens mean something else. A quotation that stood outside one must stay outside it.
_SETTINGS = {
    "arithmetic": re.compile(r"\b\d[\w.]*+(?= *(?:[-+*/%]|<<))|(?<=[-+*/%]) ?\d[\w.]*"),  # 30 * 60, -30
    "flag": re.compile(r"(?<![\w-])--?[a-z]\w*+(?:-[\w-]+|=false\b)"),  # --no-cache, --force-with-lease
    "bound": re.compile(
        r"(?:<|!=) ?\d[\w.]*|\bpython_(?:full_)?version\W+[\d.]+"
    ),  # a version that is not used
    "message": re.compile(_STRING),
}

# For files whose reader does not leave comments out. By suffix, or by name where there is none.
_HASH_COMMENT = r"(?<!\S)@?#.*"
_COMMENTS = {
    _HASH_COMMENT: """.py .rb .yaml .yml .toml .sh .bash .zsh .r .pl .ex .exs .conf .env
        .mk .cmake .nix .graphql .in .gitignore .dockerignore makefile gnumakefile dockerfile
        gemfile justfile codeowners requirements.txt constraints.txt cmakelists.txt""",
    r"(?<![^\s;{},])//.*|(?<![^\s;{},(])/\*(?s:.*?)(?:\*/|\Z)": """.c .h .cc .cpp .hpp .m .cs .go .mod .java
        .js .jsx .ts .tsx .json .jsonc .json5 .kt .kts .gradle .groovy .scala .swift .dart .rs .php .proto
        .css .scss .less jenkinsfile""",
    r"(?<!\S)(?:#|//).*|(?<!\S)/\*(?s:.*?)(?:\*/|\Z)": ".tf .tfvars .hcl",
    r"<!--(?s:.*?)(?:-->|\Z)|(?<!\S)//.*|(?<!\S)/\*(?s:.*?)(?:\*/|\Z)": " ".join(_COMPONENTS),
    r"--.*|/\*(?s:.*?)(?:\*/|\Z)": ".sql .lua .hs",
    r"<!--(?s:.*?)(?:-->|\Z)": """.md .markdown .mdx .mdc .xml .svg .csproj .fsproj .vbproj
        .props .targets .config""",
    r"<!--(?s:.*?)(?:-->|\Z)|(?<!\S)//.*|\{#.*?#\}": ".html .htm",
    r"\{#(?s:.*?)(?:#\}|\Z)": ".jinja .jinja2 .j2 .twig",
    r"(?<!\S)[#;].*": ".ini .cfg .editorconfig .npmrc .service",
    r"(?m:^[ \t]*[#!].*)": ".properties",
    r"<#(?s:.*?)(?:#>|\Z)|(?<!\S)#.*": ".ps1 .psm1",
    r"(?im:^[ \t]*(?:@?rem\b|::).*)": ".bat .cmd",
}
_COMMENT_OF = {name: pattern for pattern, names in _COMMENTS.items() for name in names.split()}


def holds(condition: Condition, source: Source, part: Part, outside: Sequence[str] = ()) -> bool:
    """Raises Unreadable if that cannot be told. A quotation does not count in the settings of `outside`."""
    verb, text = condition
    if verb == "is absent":
        return bool(text) and not _has_part(source, text)
    quotation = _without_backticks(text)
    if verb == "contains":
        return _is_in(quotation, source, part, outside)
    # The author may have meant the marks only to set the quotation off.
    bare = quotation[1:-1] if re.fullmatch(_STRING, quotation) else quotation
    return not any(_is_in(reading, source, part) for reading in {quotation, *_spellings(bare, source.path)})


def _spellings(code: str, path: str) -> list[str]:
    """The ways to write what `lacks` rules out: SQL in either case, and a call with types or no brackets."""
    if path.endswith(".sql"):
        return [code, code.lower(), code.upper()]
    if _kind(path) != "symbols" or not re.search(r"\w\($", code):
        return [code]
    return [code, code[:-1] if path.endswith((".rb", ".rake")) else f"{code[:-1]}<"]


def settings_avoided(condition: Condition | None, source: Source, part: Part) -> list[str]:
    """Those of `_SETTINGS` that could mislead about a quotation, and that it holds without."""
    if not condition or condition.verb != "contains":
        return []
    is_code, has_number = _kind(source.path) == "symbols", re.search(r"\b\d", condition.text)
    could_mislead = {
        "arithmetic": is_code and has_number,
        "flag": True,
        "bound": not is_code and has_number,
        "message": is_code and "(" in condition.text,
    }
    avoided = [_FAR_APART] if _is_on_one_line(condition, source, part) else []
    for name in _SETTINGS:
        if could_mislead[name] and holds(condition, source, part, [*avoided, name]):
            avoided.append(name)
    return avoided


def _is_on_one_line(condition: Condition, source: Source, part: Part) -> bool:
    runs = _runs(_without_backticks(condition.text), source.path)
    lines = _readings(source, part)[0].splitlines() if len(runs) > 1 else []
    return any(_has_in_order(runs, _tokens(line, source.path), [_FAR_APART]) for line in lines)


def _masked(text: str, settings: Sequence[str]) -> str:
    for name, pattern in _SETTINGS.items():
        text = pattern.sub(" \0 ", text) if name in settings else text
    return text


def nearly_holds(
    text: str, source: Source, part: Part, kept: Callable[[str], bool], outside: Sequence[str] = ()
) -> bool:
    """Whether a quotation fails only by letter case, an added argument, or a variable's new name.

    `kept` says whether a name matters too much to be renamed.
    """
    runs = [_tokens(piece, source.path).split() for piece in _GAP.split(_without_backticks(text))]
    code = _tokens(_masked(_readings(source, part)[0], outside), source.path)
    variables = (
        set(_VARIABLE.findall(re.sub(_STRING, "", text))) if _kind(source.path) == "symbols" else set()
    )
    renamed = {name for name in variables if f"\n{name}\n" not in code and not kept(name)}
    words = {token for run in runs for token in run if token.isidentifier()}
    if len(words - renamed) <= 2 * len(renamed):  # too little is left to know it by
        renamed = set()

    loose = []
    for run in runs:
        patterns = [r"\n[^\W\d]\w*" if token in renamed else rf"\n{re.escape(token)}" for token in run]
        for index in [index for index, token in enumerate(run) if token in ("(", ",")][:_MAX_ADDED]:
            patterns[index] += _ADDED_ARGUMENT
        loose.append("(?i:" + "".join(patterns) + r")\n")
    return _has_in_order(loose, code, outside)


def _without_backticks(text: str) -> str:
    return text[1:-1] if re.fullmatch(r"`[^`]+`", text) else text


def require_holding(claim: Claim, source: Source, part: Part) -> None:
    if not claim.condition:
        return
    verb, text = claim.condition
    if verb != "is absent" and not _tokens(text, source.path).strip():
        raise Unanchorable(f"{claim} quotes only layout, which does not count.")
    if not holds(claim.condition, source, part):
        missed = "that is not there. Quote whole words and numbers as the code has them, outside comments."
        raise Unanchorable(f"{claim} does not hold: {missed if verb == 'contains' else 'it is there.'}")


def _has_part(source: Source, selector: str) -> bool:
    outline = source.outline
    try:
        if outline.find(selector):
            return True
    except Unreadable:
        raise
    except Unanchorable:  # it is there several times, or with its version elsewhere
        return True
    if _kind(source.path) == "symbols" and any(name.endswith(f".{selector}") for name in outline.names()):
        return True  # a method, named without its class
    if outline.damaged and re.split(r"\W+", selector)[-1].encode() in source.content:
        raise Unreadable(f"Some of {source.path} does not parse, and may define {selector}.")
    return False


def _is_in(quotation: str, source: Source, part: Part, outside: Sequence[str] = ()) -> bool:
    runs = _runs(quotation, source.path)
    strings = (
        [found[1:-1] for found in re.findall(_STRING, quotation)] if _kind(source.path) == "symbols" else []
    )
    pieces = (piece for text in strings for piece in _GAP.split(text))
    spacing = [re.sub(r"""\\?["']""", "", text) for text in pieces if " " in text]  # counts inside a string
    return bool(runs) and any(
        _has_in_order(runs, _tokens(_masked(text, outside), source.path), outside)
        and all(one in re.sub(r"""\\?["']""", "", text) for one in spacing)
        for text in _with_constants(_readings(source, part), source, part)
    )


def _runs(quotation: str, path: str) -> list[str]:
    """A pattern for each run of tokens between the gaps."""
    runs = filter(str.strip, (_tokens(piece, path) for piece in _GAP.split(quotation)))
    return [r"(?:\..*|\n\.\n\*)?".join(map(re.escape, _ANY_VERSION.split(run))) for run in runs]


def _has_in_order(runs: list[str], tokens: str, outside: Sequence[str]) -> bool:
    position = 0
    for run in runs:
        found = re.compile(run).search(tokens, position)
        if not found:
            return False
        position = found.end() - 1  # the next run starts at the line break that ends this one
    return _FAR_APART not in outside or all(_are_close(*pair, tokens) for pair in pairwise(runs))


def _are_close(run: str, following: str, tokens: str) -> bool:
    """In `limit ... = 3`, the gap may not pass the `=` that gives `limit` another value."""
    next_run = re.compile(following)
    for found in re.finditer(run, tokens):
        start = found.end() - 1
        later = next_run.search(tokens, start, start + _MAX_SEARCHED)
        skipped = tokens[start : later.start()].split() if later else []
        if later and len(skipped) <= _MAX_SKIPPED and not ("=" in skipped and later[0].startswith("\n=\n")):
            return True
    return False


def _readings(source: Source, part: Part) -> list[str]:
    """The part without its comments, in each way that it might be quoted."""
    if source.is_binary or len(source.content) > MAX_PARSED_BYTES:
        raise Unreadable(f"{source.path} is binary, or too large to quote from. Anchor the whole file.")
    is_read_whole = bool(part.name) or not source.path.lower().endswith(_COMPONENTS)
    with suppress(Unreadable):
        if is_read_whole and (texts := source.outline.quotable(part)):
            return texts
    text = source.excerpt(part) if part.name else decoded(source.content)
    if comment := _comment_pattern(source):
        text = re.sub(f"({_STRING})|{comment}", lambda found: found[1] or " ", text)
    return [_own_entry(text, part.name) if part.name and _kind(source.path) == "keys" else text]


def _comment_pattern(source: Source) -> str | None:
    """By the file's name, its last known suffix as in `.env.example`, its stem, or its `#!` line."""
    name = posixpath.basename(source.path).lower()
    stem, *suffixes = name.split(".")
    keys = [name, *(f".{suffix}" for suffix in reversed(suffixes)), stem]
    otherwise = _HASH_COMMENT if source.content.startswith(b"#!") else None
    return next((_COMMENT_OF[key] for key in keys if key in _COMMENT_OF), otherwise)


def _with_constants(texts: list[str], source: Source, part: Part) -> Iterator[str]:
    """Also with the file's constants written out, since giving a literal a name changes nothing."""
    yield from texts
    values = {}
    for used in source.outline.uses(part.name) if part.name else ():
        for code in source.outline.value_of(used.name):
            if assigned := _ASSIGNED_VALUE.fullmatch(code):
                values[used.name.rpartition(".")[2]] = assigned[1]
    for shadowing in _ASSIGNED_NAME.findall(texts[0]) if values else ():
        values.pop(shadowing, None)
    for text in texts if values else ():
        yield re.sub(r"\b(?:(?:self|cls|this|Self)(?:\.|::))?(\w+)", lambda w: values.get(w[1], w[0]), text)


def _own_entry(lines: str, package: str) -> str:
    """Without the other packages that share a line with this one, as in `["django>=5", "redis>=4"]`."""
    name = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", package)))
    entry = rf"""(?<![\w@/.-]){name}(?:"?\s*[:=]\s*(?:"[^"]*"|\{{[^}}]*\}})|(?![\w./-])[^"]*")"""

    def narrowed(line: str) -> str:
        is_shared = re.search(r"""["}]\s*,\s*\"""", line)
        return (" ".join(re.findall(entry, line, re.IGNORECASE)) if is_shared else "") or line

    return "\n".join(map(narrowed, lines.split("\n")))


def _tokens(text: str, path: str) -> str:
    """One to a line, so that a run of them is found as a substring."""
    ignored = {"symbols": frozenset(";"), "keys": _DATA_PUNCTUATION}.get(_kind(path), frozenset())
    tokens = (
        found["number"].replace("_", "").lower() if found["number"] else found[0].replace("'", '"')
        for found in _TOKEN.finditer(text.replace("\\\n", " "))
    )
    joined = "".join(f"\n{token}" for token in tokens if token not in ignored)
    return _TRAILING_COMMA.sub("", joined) + "\n"


def _kind(path: str) -> str:
    format_ = format_of(path)
    return format_.parts if format_ else ""
