from tests.support.clones import APP, Clone
from tests.support.plans import CORE, WorkedPlan
from tests.support.runs import clone_of, running, scripted_worker

WORKER = """
old, new = {"a": ("gave up", "failed"), "b": ("Hello", "Hi")}[node]
Path("app.py").write_text(Path("app.py").read_text().replace(old, new))
sh("git commit -am Change")
if node == "b":
    call_from(Path.cwd(), "confirm_memory", {"slug": "greet"})
finish()
"""


def test_the_summary_lists_what_each_node_made_stale_and_did_not_settle(team, owner, make_checkout, tmp_path):
    client = clone_of(make_checkout, owner, CORE, {"app.py": APP, "old.py": "OLD = 1\n"})
    clone = Clone(client.folder, owner, client.home)
    for title, anchor in {"Retry": "app.py#retry", "Greet": "app.py#greet", "Old": "old.py"}.items():
        clone.record(anchor, title=title)
    clone.push({"old.py": "OLD = 2\n"})
    WorkedPlan(team, owner, f"id: a, kind: task, repository: {CORE}", "id: b, kind: task, needs: a")

    with running(clone, "ship", *scripted_worker(tmp_path, WORKER)) as run:
        assert run.status() == 0
    assert "a: left these memories stale: retry\nship is done\n" in run.output
    assert run.output.count("stale") == 1
