"""Pins whose versions are set in other files."""

import pytest

from stoat_client.anchors.awaited import report_awaited
from stoat_client.anchors.baselines import hash_anchors
from stoat_client.anchors.check import check_anchor
from stoat_client.anchors.history import History
from stoat_client.anchors.trees import WorkingTree
from stoat_client.errors import InvalidArgument
from stoat_client.git import Checkout
from tests.support.checkouts import run_git

PARENT = "<parent><artifactId>top</artifactId></parent>"
MANAGED = "<dependency><artifactId>a</artifactId><version>${v}</version></dependency>"
# Each 6.1 is a version that an anchor resolves to, and each 2.5 is another's.
FILES = {
    "Cargo.toml": '[workspace.dependencies]\na = "6.1"\nb = "2.5"',
    "m/Cargo.toml": "[dependencies]\na.workspace = true\nz.workspace = true",
    "pnpm-workspace.yaml": "catalog: {'@x/a': ^6.1.0, b: ^2.5.0}\ncatalogs: {old: {b: 6.1.0}}",
    "m/package.json": '{"dependencies": {"@x/a": "catalog:", "b": "catalog:old", "z": "catalog:"}}',
    "gradle/libs.versions.toml": """[versions]\nv = "6.1"\n[bundles]\nall-of = ["a-core"]
        [libraries]\na-core = { module = "x:a", version.ref = "v" }\nb = "x:b:2.5"\nbare.module = "x:bare"
        [plugins]\np = "x.p:6.1" """,
    "gradle.properties": "cVersion=6.1\nother=2.5",
    "build.gradle": "plugins { id 'x.q' version '6.1' }\next.dVersion = '6.1'\next.other = '2.5'",
    "m/build.gradle.kts": """plugins { alias(libs.plugins.p); id("x.q") }
        dependencies { api(libs.a.core); api(libs.bundles.all.of); api("x:c:$cVersion"); api(libs.bare)
        api("x:d:${rootProject.dVersion}"); api("x:e:${libs.versions.v.get()}")
        api("x:y"); api("x:z:$zVersion") }""",
    "pom.xml": "<project><properties><v>6.1</v><w>2.5</w></properties></project>",
    "m/pom.xml": f"<project>{PARENT}<dependencyManagement>{MANAGED}</dependencyManagement></project>",
    "m/n/pom.xml": f"""<project>{PARENT}<dependency><artifactId>a</artifactId></dependency>
        <dependency><artifactId>y</artifactId></dependency>
        <dependency><artifactId>z</artifactId><version>${{z}}</version></dependency></project>""",
    "o/pom.xml": """<project><parent><artifactId>m</artifactId><relativePath>../m</relativePath></parent>
        <properties><v>8.8</v></properties><dependency><artifactId>a</artifactId></dependency></project>""",
    "Directory.Build.props": "<Project><PropertyGroup><V>6.1</V><W>2.5</W></PropertyGroup></Project>",
    "Directory.Packages.props": '<Project><PackageVersion Include="A" Version="$(V)" /></Project>',
    "m/a.csproj": """<Project><PackageReference Include="A" /><PackageReference Include="Y" />
        <PackageReference Include="Z" Version="$(Z2)" /></Project>""",
}
ANCHORS = [
    *("m/Cargo.toml#a", "m/Cargo.toml#dependencies.a", "m/Cargo.toml#a contains 6.*"),
    *("m/package.json#@x/a", "m/package.json#b", "m/package.json#dependencies.b"),
    *(f"m/build.gradle.kts#{name}" for name in ("libs.a.core", "bundles.all.of", "plugins.p", "x.q", *"cde")),
    *("m/n/pom.xml#a", "m/a.csproj#A", "m/a.csproj#A contains 6.1", "o/pom.xml#a"),
]
UNRESOLVED = {
    "m/Cargo.toml#z": "workspace's Cargo.toml",
    "m/package.json#z": "workspace's catalog",
    "m/build.gradle.kts#y": "platform",
    "m/build.gradle.kts#bare": "platform",
    "m/build.gradle.kts#z": "gradle.properties#zVersion",
    "m/n/pom.xml#y": "pom.xml#parent",
    "m/n/pom.xml#z": "that sets z",
    "m/a.csproj#Y": "Directory.Packages.props",
    "m/a.csproj#Z": "Directory.Build.props#Z2",
}


def write(folder, old="", new=""):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace(old, new))


@pytest.fixture
def checkout(tmp_path):
    write(tmp_path)
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        run_git(tmp_path, *command)
    return Checkout(tmp_path, "github.com/acme/api", None)


def test_a_pin_expires_with_the_version_in_another_file_and_with_no_other(checkout):
    [baseline] = hash_anchors(checkout, ANCHORS)["baselines"]
    known = {**baseline, "outdated": False, "taken_at": "2027-01-01T00:00:00+00:00"}

    def states(old, new):
        write(checkout.root, old, new)
        with History(checkout.root) as history:
            tree = WorkingTree(history)
            return [check_anchor(known | anchor, tree).state for anchor in baseline["anchors"]]

    assert states("2.5", "3.0") == ["valid"] * len(ANCHORS)
    assert states("6.1", "7.0") == ["changed"] * len(ANCHORS)
    assert states("8.8", "9.0")[-2:] == ["valid", "changed"]
    assert states("a.workspace = true", 'a = "1"')[:2] == ["changed"] * 2


def state_after(checkout, anchor, edits, text=""):
    [baseline] = hash_anchors(checkout, [anchor], text=text)["baselines"]
    record = {
        **baseline,
        **baseline["anchors"][0],
        "outdated": False,
        "taken_at": "2027-01-01T00:00:00+00:00",
    }
    for name, content in edits.items():
        (checkout.root / name).write_text(content)
    with History(checkout.root) as history:
        outcome = check_anchor(record, WorkingTree(history))
    assert set(edits) <= set(outcome.depends_on)
    run_git(checkout.root, "stash", "--include-untracked")
    return outcome.state


def test_a_pin_expires_when_another_place_takes_over_its_version(checkout):
    nearer = FILES["Directory.Packages.props"].replace("$(V)", "7.0")
    for anchor, edits in {
        "m/Cargo.toml#a": {"m/Cargo.toml": '[dependencies]\na = "7.0"'},
        "m/a.csproj#A": {"m/Directory.Packages.props": nearer},
        "m/n/pom.xml#a": {"m/pom.xml": FILES["m/pom.xml"].replace("${v}", "7.0")},
        "m/package.json#b": {"package.json": '{"overrides": {"b": "7.0.0"}}'},
        "m/package.json#dependencies.b": {"package.json": '{"resolutions": {"b": "7.0.0"}}'},
    }.items():
        assert state_after(checkout, anchor, edits) == "changed"
        assert state_after(checkout, f"{anchor} contains 6.*", edits) == "changed"
    for edits in (
        {"Cargo.toml": FILES["Cargo.toml"].replace("6.1", "6.2")},
        {"m/Cargo.toml": "[dependencies]\na = {workspace = true, optional = true}"},
    ):
        assert state_after(checkout, "m/Cargo.toml#a contains 6.*", edits) == "valid"


def test_a_mentioned_constant_is_the_one_that_its_name_now_stands_for(checkout):
    code = "{}\ndef f(): return WAIT\n"
    files = {"a.py": code.format("from k import WAIT"), "k.py": "WAIT = 45", "j.py": "WAIT = 90"}
    for name, content in (files | {"b.py": code.format("B = 45\nWAIT = B")}).items():
        (checkout.root / name).write_text(content)
    for command in (["add", "."], ["commit", "-m", "Wait"]):
        run_git(checkout.root, *command)
    for path, start, state in [
        ("a.py", "from j import WAIT", "changed"),
        ("a.py", "WAIT = 90", "changed"),
        ("a.py", "WAIT = 45", "valid"),
        ("b.py", "B = 90\nWAIT = B", "changed"),
    ]:
        assert state_after(checkout, f"{path}#f", {path: code.format(start)}, "It waits 45 seconds") == state


def test_a_plan_can_await_a_version_that_another_file_sets(checkout):
    expected = {"m/Cargo.toml#a contains 6.1": "holds", "m/Cargo.toml#a contains 7.0": "unmet"}
    reported = {}

    def call(operation, commit, findings):
        reported.update(findings)
        return {"awaited": []}

    with History(checkout.root) as history:
        report_awaited(call, history, {"commit": history.head()[0], "awaited": list(expected)})
    assert reported == expected


def test_a_pin_that_could_never_expire_is_refused_with_the_place_of_its_version(checkout):
    for anchor, place in UNRESOLVED.items():
        with pytest.raises(InvalidArgument, match=f"version of .* is not in .*{place}"):
            hash_anchors(checkout, [anchor])
