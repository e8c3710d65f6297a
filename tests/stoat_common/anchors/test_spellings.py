import pytest

from stoat_common.anchors.spellings import respelt
from stoat_common.anchors.targets import InvalidTarget, parse_target
from tests.support.fingerprints import pairs

SPELLINGS = r"""
    f.py:39-55 ⟶ f.py#L39-L55
    f.py:L39 ⟶ f.py#L39
    src\f.py:39:7: ⟶ src/f.py#L39
    C:\repo\f.py:39 ⟶ f.py#L39
    Dockerfile:3-4 ⟶ Dockerfile#L3-L4
    f.py::Class::method ⟶ f.py#Class.method
    f.py:Class.method ⟶ f.py#Class.method
    Makefile:test ⟶ Makefile#test
    Makefile#build/app.o ⟶ Makefile#build/app.o
    pom.xml#org.acme:core ⟶ pom.xml#org.acme:core
    README.md#Port:80 and *more* ⟶ README.md#Port:80 and *more*
    logs/10:30.txt ⟶ logs/10:30.txt
    app/[id]/page.tsx:3 ⟶ app/[id]/page.tsx#L3
"""


@pytest.mark.parametrize(("typed", "normal"), pairs(SPELLINGS))
def test_a_place_as_tools_print_it_gets_the_normal_spelling(typed, normal):
    assert str(parse_target(respelt(typed), "C:/repo")) == normal


@pytest.mark.parametrize("typed", ["src/", "src/**", "*.py", "src/*.py#main"])
def test_a_folder_or_a_pattern_is_pointed_to_applies_to(typed):
    with pytest.raises(InvalidTarget, match="applies_to"):
        parse_target(respelt(typed))
