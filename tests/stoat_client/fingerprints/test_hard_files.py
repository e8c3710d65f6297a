"""Files that would crash or stall a careless reader. pytest's timeout catches a stall."""

import pytest

from stoat_client.fingerprints import Unanchorable
from stoat_client.fingerprints.code import syntax
from tests.support.fingerprints import edit, source

DEEP = 5000


@pytest.mark.parametrize(
    ("anchor", "code"),
    [
        ("a.py#x", "x = " + "(" * DEEP + "1" + ")" * DEEP),
        ("a.py#x", "x = " + "a + " * DEEP + "1"),
        ("a.py#x", "x = 1" + "0" * DEEP),
        ("a.ts#x", "let x = " + "[" * DEEP + "1" + "]" * DEEP),
        ("a.ts#x", "let x = " + "-(a! + " * 90 + "1" + ")" * 90),
        ("a.tsx#x", "let x = " + "<a>" * DEEP + "1" + "</a>" * DEEP),
        ("a.go#x", "var x = " + "f(" * DEEP + "1" + ")" * DEEP + "\n"),
        ("a.rs#x", "fn x() " + "{" * DEEP + "1" + "}" * DEEP),
        ("a.rb#X", "X = " + '"#{' * 100 + "1" + '}"' * 100),
    ],
    ids=lambda value: value[:12],
)
def test_deeply_nested_code_is_still_judged(anchor, code):
    assert edit(anchor, code, "\n" + code).state == "valid"
    assert edit(anchor, code, code.replace("1", "2")).state == "changed"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.json", "[" * DEEP + "]" * DEEP),
        ("a.yml", "[" * DEEP + "]" * DEEP),
        ("a.toml", "a = " + "{a = " * DEEP + "1" + "}" * DEEP),
        ("a.toml", "a." * DEEP + "a = 1"),
        ("a.csproj", "<a>" * DEEP + "</a>" * DEEP),
        ("a.md", ">" * DEEP + " text"),
        ("a.java", "class a {" * DEEP + "}" * DEEP),
    ],
    ids=lambda value: value[:12],
)
def test_a_deeply_nested_outline_is_refused(path, content):
    with pytest.raises(Unanchorable, match="nest"):
        source(path, content).part("a")


def test_a_parse_that_would_take_minutes_is_given_up(monkeypatch):
    monkeypatch.setattr(syntax, "MAX_PARSE_SECONDS", 0.1)
    with pytest.raises(Unanchorable, match="too long to parse"):
        source("a.java", "a<" * 200_000).part("a")


def test_text_in_any_script_parses_across_the_chunks_it_is_read_in():
    code = "".join(f"用户{number} = '验证🙂'\n" for number in range(2000))
    assert not source("a.py", code).outline.damaged
    assert edit("a.py#用户1999", code, code.replace("'", '"')).state == "valid"


def test_a_symbol_with_thousands_of_definitions_is_refused():
    with pytest.raises(Unanchorable, match="too many places"):
        source("a.py", "x = 1\n" * 6000).part("x")


def test_a_very_long_section_is_compared_as_text():
    text = "# A\n" + "[" * 200_000 + "[a]\n# B\nb\n\n[a]: one\n"
    assert edit("a.md#A", text, text.replace("b", "c")).state == "valid"
    assert edit("a.md#A", text, text.replace("one", "two")).state == "changed"


def test_a_yaml_alias_bomb_is_judged_without_being_expanded():
    bomb = "a0: &a0 {x: 1}\n" + "".join(
        f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}], l: *a{n - 1}, r: *a{n - 1}}}\n" for n in range(1, 100)
    )
    for key in ("a99", "a99.x", "a99" + ".l.r" * 40 + ".x"):
        assert edit(f"a.yml#{key}", bomb, bomb.replace("x: 1", "x: 2")).state == "changed"
    with pytest.raises(Unanchorable, match="Nearest"):
        source("a.yml", bomb).part("a99.y")


def test_a_yaml_alias_to_itself_is_refused():
    with pytest.raises(Unanchorable, match="alias at line 1"):
        source("a.yml", "a: &a [*a]").part("a")


def test_xml_entities_are_never_expanded():
    project = '<!DOCTYPE P [<!ENTITY v "1">]><P><PackageReference Include="A" Version="&v;" /></P>'
    with pytest.raises(Unanchorable, match="DOCTYPE"):
        source("a.csproj", project).part("A")


def test_a_huge_file_is_not_parsed_but_can_be_anchored_whole_or_by_lines():
    huge = "x = 1\n" + ("#" * 999 + "\n") * 5001
    with pytest.raises(Unanchorable, match="larger than 5 MB"):
        source("a.py", huge).part("x")
    assert edit("a.py", huge, huge + "y").state == "changed"
    assert edit("a.py#L1", huge, "\n" + huge).state == "moved"
