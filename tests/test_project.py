"""The things that are made from the code, or said about it, have not fallen behind."""

import re
import subprocess

import pytest
from django.core.management import call_command

from docs.reference import ROOT, generated
from stoat_client.fingerprints import Source

MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]


def test_no_migration_is_missing(services):
    call_command("makemigrations", check=True, dry_run=True)


def test_the_generated_files_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]

    assert stale == [], "Run `make reference`."


def test_every_setting_is_documented():
    sources = [*(ROOT / "stoat_server").rglob("*.py"), *(ROOT / "stoat_client").rglob("*.py")]
    settings = {
        name for source in sources for name in re.findall(r'"(STOAT_\w+)"', source.read_text("utf-8"))
    }

    assert (
        settings - set(re.findall(r"STOAT_\w+", (ROOT / "docs/configuration.md").read_text("utf-8"))) == set()
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, section in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if section:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert section in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("page", ["AGENTS.md", "CONTRIBUTING.md", "docs/architecture.md"])
def test_the_files_and_symbols_that_a_guide_names_exist(page):
    named = re.findall(r"`(\w+/[\w/.]+)(?:#([\w.]+))?`", (ROOT / page).read_text("utf-8"))

    assert named
    for path, symbol in named:
        assert (ROOT / path).exists(), path
        if symbol:
            assert Source(path, (ROOT / path).read_bytes()).part(symbol)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")

    assert [page.name for page in MANUAL if f"docs/{page.name}" not in readme] == []


def test_the_files_that_hold_composes_passwords_stay_out_of_git_and_the_image(tmp_path):
    private = ["docker/.env", "docker/stoat.env"]
    (tmp_path / ".gitignore").write_bytes((ROOT / ".gitignore").read_bytes())
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    ignored = subprocess.check_output(["git", "check-ignore", *private], cwd=tmp_path, text=True)
    first, *rules = (ROOT / "docker/Dockerfile.dockerignore").read_text().split()
    let_in = [rule[1:] for rule in rules if rule.startswith("!")]

    assert ignored.split() == private
    assert first == "*"
    assert [path for path in let_in if path.startswith(("docker", "*"))] == []
