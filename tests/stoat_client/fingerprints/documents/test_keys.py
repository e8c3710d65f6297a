import pytest

from stoat_client.fingerprints import Unanchorable
from tests.support.fingerprints import edit, pairs, source

EDITS = r"""
    a.json#a ⟶ {"a":{"b":1,"c":"é"}} ⟶ {⏎"z": 0, // why⏎"a": {"c": "\u00e9", /* and */ "b": 1,},⏎} ⟶ valid
    a.json#a ⟶ {"a": 1} ⟶ {"a": "1"} ⟶ changed
    a.json#a ⟶ {"a": 1} ⟶ {"a": true} ⟶ changed
    a.json#a ⟶ {"a": 0.10000000000000001} ⟶ {"a": 0.1} ⟶ changed
    a.json#a ⟶ {"a": [1, 2]} ⟶ {"a": [2, 1]} ⟶ changed
    a.json#a ⟶ {"a": 01, "b": "\t"} /* open ⟶ {"a": 1} ⟶ changed
    a.json#a ⟶ {"a": []} ⟶ {"a": {}} ⟶ changed
    a.json#a ⟶ {"a": "b // c"} ⟶ {"a": "b // d"} ⟶ changed
    a.json#a ⟶ {"a": 1} ⟶ {"a": 1, "a": 2} ⟶ changed
    a.json#a ⟶ {"a": 1} ⟶ {"b": {"a": 1}} ⟶ missing
    a.json#x.a.b.c ⟶ {"x": {"a.b": {"c": 1}}} ⟶ {"x": {"a.b": {"c": 2}}} ⟶ changed
    a.json#a.b ⟶ {"a.b": 1, "a": {"b": 1}} ⟶ {"a.b": 1, "a": {"b": 2}} ⟶ changed
    a.json#a.b ⟶ {"a.b": 1} ⟶ {"a": {"b": 1}} ⟶ changed
    a.json#"a.b" ⟶ {"a.b": 1, "a": {"b": 1}} ⟶ {"a.b": 1, "a": {"b": 2}} ⟶ valid
    a.json#"L1" ⟶ {"L1": 1, "b": 1} ⟶ {"L1": 1, "b": 2} ⟶ valid
    a.json#a[1].b ⟶ {"a": [0, {"b": 1}]} ⟶ {"a": [9, {"b": 1}]} ⟶ valid
    a.json#[python].x ⟶ {"[python]": {"x": 1}} ⟶ {"[python]": {"x": 2}} ⟶ changed
    package.json#exports ⟶ {"exports": {".": {"a":1, "b":2}}} ⟶ {"exports": {".": {"b":2, "a":1}}} ⟶ changed
    a.toml#a ⟶ a = { b = 'x', c = 0x10 } ⟶ [a] # why⏎c = 16⏎b = "x" ⟶ valid
    a.toml#a.b ⟶ [a]⏎b = 1⏎c = 1 ⟶ a.b = 1⏎a.c = 2 ⟶ valid
    a.toml#a ⟶ [a]⏎b = 1⏎[z]⏎[a.c]⏎d = 1 ⟶ [a]⏎b = 1⏎[z]⏎[a.c]⏎d = 2 ⟶ changed
    a.toml#a ⟶ a = 1 ⟶ a = 1.0 ⟶ changed
    a.toml#a ⟶ a = 2026-01-01 ⟶ a = "2026-01-01" ⟶ changed
    a.toml#t.a.b/*.py ⟶ [t]⏎"a.b/*.py" = [1] ⟶ [t]⏎'a.b/*.py' = [⏎1,⏎] ⟶ valid
    a.toml#bin.1.x.y ⟶ [[bin]]⏎[[bin]]⏎[bin.x]⏎y = 1 ⟶ [[bin]]⏎[[bin]]⏎[bin.x]⏎y = 2 ⟶ changed
    a.yml#a ⟶ a: {b: 'x', c: [~, True]} ⟶ a: # why⏎    c:⏎    - null⏎    - true⏎    "b": x ⟶ valid
    a.yml#a ⟶ a: one two ⟶ a: >-⏎  one⏎  two ⟶ valid
    a.yml#a ⟶ a: 1.2.3 ⟶ a: "1.2.3" ⟶ valid
    a.yml#a ⟶ a: 3.10 ⟶ a: 3.1 ⟶ changed
    a.yml#a ⟶ a: 3.10 ⟶ a: "3.10" ⟶ changed
    a.yml#a ⟶ a: no ⟶ a: "no" ⟶ changed
    a.yml#a ⟶ a: 22:22 ⟶ a: "22:22" ⟶ changed
    a.yml#a ⟶ a: ⟶ a: "" ⟶ changed
    a.yml#a ⟶ a: !Ref b ⟶ a: !Sub b ⟶ changed
    a.yml#a ⟶ a: |⏎  b⏎  c ⟶ a: >⏎  b⏎  c ⟶ changed
    a.yml#a ⟶ a:⏎  b: 1⏎  c: 1 ⟶ a:⏎  b: 1⏎c: 1 ⟶ changed
    a.yml#on.push ⟶ on: {push: a, pull: b} ⟶ on: {push: a, pull: c} ⟶ valid
    a.yml#b ⟶ a: &x 1⏎b: *x ⟶ a: &x 2⏎b: *x ⟶ changed
    a.yml#b ⟶ a: &x 1⏎b: *x ⟶ a: &y 1⏎b: *y ⟶ valid
    a.yml#b.k ⟶ a: &x {k: 1}⏎b: {<<: *x} ⟶ a: &x {k: 2}⏎b: {<<: *x} ⟶ changed
    a.yml#b.k ⟶ a: &x {k: 1}⏎b: {<<: *x, k: 5} ⟶ a: &x {k: 2}⏎b: {<<: *x, k: 5} ⟶ valid
    a.yml#kind ⟶ kind: A⏎---⏎kind: B ⟶ kind: A⏎---⏎kind: C ⟶ changed
"""


@pytest.mark.parametrize(("anchor", "old", "new", "state"), pairs(EDITS))
def test_a_key_is_judged_by_its_value(anchor, old, new, state):
    assert edit(anchor, old, new).state == state


def test_a_missing_key_is_refused_with_the_nearest_names():
    with pytest.raises(Unanchorable, match=r"no key 'requires-python'\. Nearest: project\.requires-python"):
        source("a.toml", "[project]\nname = 'a'\nrequires-python = '>=3'").part("requires-python")
