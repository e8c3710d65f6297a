"""Edits in place, over JSON in every layout."""

import json
import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from stoat_client import jsonc
from stoat_client.jsonc import Dialect
from stoat_client.wiring import json_edits

LOOSE = Dialect.COMMENTS | Dialect.TRAILING_COMMAS
GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", ' // a, "note" }\n', " /* a, ]\nnote */ "])
WORDS = st.sampled_from(["a", "b", "//", "é,}"])
VALUES = st.recursive(
    st.none() | st.integers(0, 9) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


@st.composite
def documents(draw):
    value = draw(st.dictionaries(WORDS, VALUES, max_size=3))
    tokens = re.findall(r'"[^"]*"|\w+|\S', json.dumps(value, ensure_ascii=False))
    if value and draw(st.booleans()):
        tokens.insert(-1, ",")
    return value, "".join(token + draw(GAPS) for token in tokens)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(documents())
def test_a_member_is_added_and_taken_out_again_without_a_trace(document):
    value, text = document
    added = json_edits.appended(text, jsonc.parse(text, LOOSE), "stoat", {"args": ["mcp"]})
    root = jsonc.parse(added, LOOSE)
    assert root.value == {**value, "stoat": {"args": ["mcp"]}}
    removed = json_edits.without(added, root.child("stoat"))
    assert jsonc.parse(removed, LOOSE).value == value
    assert removed == text or not value  # an empty object has to be opened up


@settings(max_examples=200, deadline=None, derandomize=True)
@given(documents())
@example(({"a": 1, "b": 2}, '{"a": 1 // note\n, "b": 2}'))
def test_any_member_can_be_taken_out_leaving_the_others(document):
    value, text = document
    for member in jsonc.parse(text, LOOSE).children:
        others = {key: part for key, part in value.items() if key != member.key}
        assert jsonc.parse(json_edits.without(text, member), LOOSE).value == others
