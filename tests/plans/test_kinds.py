import re
from dataclasses import fields
from pathlib import Path
from typing import get_args

from plans import operations
from plans.kinds import KINDS, KindName, NodeSpec
from plans.schemas import NodeCard

ROOT = Path(__file__).parents[2]


def test_every_kind_and_its_fields_are_stored_shown_and_described_to_agents():
    given = {name for kind in KINDS.values() for name in kind.fields.model_fields}
    described = set(re.findall(r"\w+", Path(operations.__file__).read_text()))

    assert set(get_args(KindName)) == set(KINDS)
    assert given == set(NodeSpec.model_fields) <= {field.name for field in fields(NodeCard)}
    assert {*KINDS, *given} - {"description"} <= described


def test_only_the_table_of_kinds_tests_a_kinds_name():
    comparison = re.compile(rf"""kind["\]]* (==|!=|in|not in) \(?["']({"|".join(KINDS)})\b""")
    sources = [
        path
        for folder in ("plans", "stoat_client/plans")
        for pattern in ("*.py", "*.html")
        for path in (ROOT / folder).rglob(pattern)
    ]

    assert sources
    assert [path for path in sources if comparison.search(path.read_text())] == []
