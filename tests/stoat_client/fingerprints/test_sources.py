import codecs
import json

import pytest

from stoat_client.fingerprints import Unanchorable
from tests.support.fingerprints import baseline_of, edit, finding_after, source

SAMPLES = {
    "a.sh": "echo café\nexit\n",
    "a.sh#L1-L2": "echo café\nexit\n",
    "a.py#f": 'def f():\n    return """café\n    """\n',
    "a.md#Use": "# Use\n\ncafé\n",
    "a.json#a": '{"a":\n"café"}\n',
    "a.toml#a": 'a = """\ncafé\n"""\n',
    "a.yml#a": "a: |\n  café\n",
    "go.mod#a.b/c": "require (\n a.b/c v1.0.0\n)\n",
    "a.csproj#B": '<?xml version="1.0" encoding="utf-8"?>\n<PackageReference Include="B" Version="1" />',
}
WAYS_TO_SAVE = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("anchor", SAMPLES)
def test_line_endings_and_a_bom_do_not_count(anchor, way):
    assert edit(anchor, SAMPLES[anchor], WAYS_TO_SAVE[way](SAMPLES[anchor])).state == "valid"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"\0a\r\nb", b"\0a\nb"),
        (b"\x89PNG\r\n\x1a\n\x01", b"\x89PNG\n\x1a\n\x01"),
        (codecs.BOM_UTF8 + b"\0", b"\0"),
        (b"\xff\xfe\x00\xd8a", b"\xff\xfe\x01\xd8a"),
        (b"%PDF-1.4\r\n%\xe2\xe3\r\n", b"%PDF-1.4\n%\xe2\xe3\n"),
        (b"\xff\x80\r\n\xfe", b"\xff\x80\n\xfe"),
        (b"caf\xe9\n", b"caf\xe8\n"),
        (b"a\rb\n", b"a\nb\n"),
        (b"a \n", b"a\n"),
    ],
)
def test_files_that_differ_in_anything_else_are_different(old, new):
    assert edit("file", old, new).state == "changed"


def test_text_in_a_legacy_encoding_is_still_text():
    old = b'def f():\n    return "caf\xe9"\n'
    assert edit("a.py", old, old.replace(b"\n", b"\r\n")).state == "valid"
    assert edit("a.py#f", old, old.replace(b'"', b"'")).state == "valid"
    assert edit("a.py#f", old, old.replace(b"\xe9", b"\xe8")).state == "changed"


@pytest.mark.parametrize("typed", ["Client::get", "Client#get", "(*Client).get", "Client<K, V>.get()"])
def test_a_symbol_can_be_spelled_as_its_language_does(typed):
    assert source("a.py", "class Client:\n def get(): ...").part(typed).name == "Client.get"


def test_a_symbol_that_looks_like_a_line_number_is_quoted():
    finding = finding_after('a.py#"L2"', {"a.py": "class L2: ...\n"}, {"b.py": "class L2: ...\n"})
    assert str(finding.moved_to) == 'b.py#"L2"'


def test_a_missing_symbol_is_refused_with_the_nearest_names():
    code = "class Flask:\n def route(): ...\n def run(): ...\n" + "".join(f"v{n} = 1\n" for n in range(999))
    for typed in ("App.run", "Flask.rnu", "flask.app.Flask.run"):
        with pytest.raises(Unanchorable, match=r"a\.py has no symbol .* Nearest: Flask\.run, "):
            source("a.py", code).part(typed)


@pytest.mark.parametrize(
    ("path", "content", "selector", "message"),
    [
        ("a.zig", "int main;", "main", "no named parts in this kind of file. Anchor the file, or lines"),
        ("a.py", b"\0", "L1", "binary file"),
        ("a.py", b"\0", "f", "binary file"),
        ("a.sh", "a\nb\n", "L2-L3", "ends at line 2"),
        ("a.json", '{\n"a" 1}', "a", "not valid JSON at line 2"),
        ("a.yml", "a: 1\nb: c: d\n", "a", "not valid YAML at line 2"),
        ("a.toml", "a = 1\nb\n", "a", "not valid TOML.*line 2"),
        ("a.csproj", "<a>\n</b>", "a", "not valid XML at line 2"),
    ],
)
def test_a_part_that_cannot_be_read_is_refused_with_the_cause(path, content, selector, message):
    with pytest.raises(Unanchorable, match=message):
        source(path, content).part(selector)


@pytest.mark.parametrize(
    ("path", "before", "part", "after", "selector"),
    [
        ("a.py", "x = 1\n\n", "@cache\ndef f():\n    pass\n", "\ny = 2\n", "f"),
        ("a.rs", "/// Does.\n", "#[inline]\nfn f() {\n}\n", "fn g() {}\n", "f"),
        ("a.rb", "", "X = <<~A\n  text\nA\n", "Y = 1\n", "X"),
        ("a.md", "---\na: 1\n---\n# Top\n", "## Use\n\n### More\ntext\n", "\n## Next\n", "Use"),
        ("a.json", "{\n", '"a": {\n"b": 1\n},\n', '"c": 2}', "a"),
        ("a.toml", "[a]\nx = '''\n[b]\n'''\n", "[b]\ny = [\n1,\n]\n", "\n[c]\n", "b"),
        ("a.toml", "[[a]]\nx = 1\n[[a]]\n", "x = { y = 2 }\n", "z = 3\n", "a.1.x.y"),
        ("a.yml", "x: 1\n", "a:\n  b: |\n    text\n", "# about c\nc: 2\n", "a"),
        ("pyproject.toml", "[project]\n", 'dependencies = ["a>1"]\n', "name = 'b'\n", "a"),
        ("a.csproj", "<P>\n", '<PackageReference Include="A" Version="1" />\n', "</P>", "A"),
    ],
)
def test_a_part_knows_its_lines(path, before, part, after, selector):
    file = source(path, before + part + after)
    assert file.excerpt(file.part(selector)) == part


@pytest.mark.parametrize("anchor", SAMPLES)
def test_a_baseline_holds_no_content(anchor):
    path = anchor.partition("#")[0]
    sent = json.dumps(baseline_of(anchor, {path: SAMPLES[anchor], f"copy/{path}": SAMPLES[anchor]}).to_json())
    assert f"copy/{path}" in sent
    assert not [word for word in ("caf\\u", "echo", "return", "v1.0.0", "Include") if word in sent]
