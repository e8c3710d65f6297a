import pytest

from tests.support.fingerprints import edit

# In each, the anchored package is at 6.1 and another one is at 2.5.
MANIFESTS = [
    ("pyproject.toml#Acme_Core", '[project]\ndependencies = ["acme-core[x]>=6.1", "acme-core-ui==2.5"]'),
    ("pyproject.toml#acme", '[project.optional-dependencies]\nweb = ["Acme~=6.1", "b==2.5"]'),
    ("pyproject.toml#acme", '[dependency-groups]\ndev = [{include-group = "x"}, "acme==6.1", "b==2.5"]'),
    ("pyproject.toml#acme", '[tool.poetry.group.dev.dependencies]\nacme = {version = "^6.1"}\nb = "2.5"'),
    (
        "pyproject.toml#acme",
        '[project]\ndependencies = ["acme", "b==2.5"]\n[tool.uv.sources]\nacme.tag = "6.1"',
    ),
    ("package.json#@acme/core", '{"devDependencies": {"@acme/core": "^6.1.0", "b": "2.5"}}'),
    (
        "package.json#acme.js",
        '{"dependencies": {"acme.js": "*", "b": "2.5"}, "overrides": {"acme.js": "6.1"}}',
    ),
    ("package.json#jest", '{"jest": {"bail": true}, "devDependencies": {"jest": "6.1", "b": "2.5"}}'),
    ("Cargo.toml#acme_core", '[dependencies]\nb = "2.5"\n[dependencies.acme-core]\nversion = "6.1"'),
    (
        "Cargo.toml#acme",
        "[target.'cfg(unix)'.dependencies]\nb = '2.5'\nc = {package = 'acme', version = '6.1'}",
    ),
    (
        "Cargo.toml#acme",
        '[dependencies]\nacme.workspace = true\n[workspace.dependencies]\nacme = "6.1"\nb = "2.5"',
    ),
    ("go.mod#a.test/acme", "module m\nrequire (\n\ta.test/acme v6.1.0\n\ta.test/acme/b v2.5.0\n)\n"),
    ("go.mod#a.test/acme", "require a.test/acme v1\nrequire b v2.5\nreplace a.test/acme => fork v6.1\n"),
    ("go.mod#go", "go 6.1\nrequire b v2.5\n"),
    (
        "a.csproj#acme",
        '<P><PackageReference Include="Acme" Version="6.1"/><PackageReference Version="2.5"/></P>',
    ),
    ("a.csproj#Acme", '<P>2.5<PackageReference Include="Acme"><Version>6.1</Version></PackageReference></P>'),
    (
        "a.csproj#Acme",
        '<P>2.5<I Condition="6.1"><PackageReference Update="Acme" VersionOverride="1"/></I></P>',
    ),
    (
        "a.csproj#TargetFramework",
        "<PropertyGroup><TargetFramework>6.1</TargetFramework><B>2.5</B></PropertyGroup>",
    ),
    (
        "Directory.Packages.props#Acme.Core",
        """<Project xmlns="urn:msbuild"><PropertyGroup><A>6.1</A><B>$(A).0</B><C>2.5</C></PropertyGroup>
        <ItemGroup><PackageVersion Include="Acme.Core" Version="$(B)" /></ItemGroup></Project>""",
    ),
]


@pytest.mark.parametrize(("anchor", "manifest"), MANIFESTS)
def test_a_pin_expires_with_its_own_upgrade_and_no_other(anchor, manifest):
    assert edit(anchor, manifest, manifest.replace("6.1", "7.0")).state == "changed"
    assert edit(anchor, manifest, manifest.replace("2.5", "3.0")).state == "valid"


@pytest.mark.parametrize(
    ("anchor", "old", "new"),
    [
        (
            "pyproject.toml#a",
            """project.dependencies = ["b", "A[y,x] (>=1, <2); os_name=='nt'"]""",
            """[project]\ndependencies = [\n'a[x,y]<2,>=1 ; os_name == "nt"', # why\n]""",
        ),
        ("Cargo.toml#a", 'dependencies.a = "1"', 'dependencies.a = { version = "1" }'),
        ("go.mod#a", "require a v1 // indirect", "require (\n  a  v1\n)"),
        (
            "a.csproj#A",
            '<P><PackageReference Include="A" Version="1"/></P>',
            "<P><!-- why --><PackageReference Include='A'>\n<Version>1</Version>\n</PackageReference></P>",
        ),
    ],
)
def test_respelling_a_pin_leaves_it_valid(anchor, old, new):
    assert edit(anchor, old, new).state == "valid"


def test_a_dependency_that_was_dropped_is_missing():
    old = '<P><PackageReference Include="A" Version="1"/></P>'
    assert edit("a.csproj#A", old, old.replace("<Pa", "<!-- <Pa").replace("/>", "/> -->")).state == "missing"
