import shlex


def test_setup_names_the_files_that_git_ignores_and_its_advice_adds_them(make_checkout, owner):
    checkout = make_checkout(owner, {"AGENTS.md": "# Ours\n", "src/app.py": ""})
    checkout.commit({".gitignore": "AGENTS.md\n.claude/*\n!.claude/settings.json\n"})
    inside = checkout.folder / "src"
    said = checkout.stoat("setup", "--agent", "claude", cwd=inside).stdout

    listed, _, advice = said.partition("will lack them:")[2].partition("Have each person")
    assert listed.split() == [".claude/rules/stoat.md", ".claude/skills/stoat/SKILL.md"]
    assert "stoat setup --user" in advice
    assert "Commit the other files" in advice
    checkout.git("-C", "src", *shlex.split(advice.splitlines()[1])[1:])
    assert "ignores" not in checkout.stoat("setup", "--agent", "claude").stdout
