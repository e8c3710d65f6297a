from benchmarks.truth import scores
from benchmarks.truth.data import SPLITS, Memory, Project, read_split
from benchmarks.truth.replay import refusals, verdicts
from stoat_client.connection import Server
from tests.support.checkouts import run_git

CODE = "def wait(): sleep(30)\ndef save(): write(sync=True)\ndef greet(): say('hello')\n"


def memory(anchor, still_true):
    return Memory(title=f"About {anchor}", body="So.", kind="gotcha", anchors=[anchor], still_true=still_true)


def test_the_truth_benchmark_scores_each_method_and_reports_a_refused_anchor(mine, tmp_path):
    clone, commits = tmp_path / "acme+app", []
    run_git(tmp_path, "init", clone.name)
    for code in (CODE, CODE.replace("30", "60").replace("write(", "log(); write(")):
        (clone / "a.py").write_text(code)
        run_git(clone, "add", ".")
        run_git(clone, "commit", "-m", "Edit")
        commits.append(run_git(clone, "rev-parse", "HEAD").strip())
    labels = {"a.py#wait contains sleep(30)": False, "a.py#save contains sync=True": True, "a.py#greet": True}
    memories = [memory(*label) for label in labels.items()]
    project = Project(repository="acme/app", old=commits[0], latest=commits[1], memories=memories)

    with mine.logged_in():
        found = verdicts(Server.current(), project, tmp_path)
        project.memories.append(memory("a.py#wait contains sleep(60)", True))
        [refusal] = refusals(project, tmp_path)

    assert [row.split(" | ")[1:3] for row in scores.table(found)][2:] == [
        ["1 of 1 (100%)", "1 of 3 (33%)"],
        ["1 of 1 (100%)", "1 of 2 (50%)"],
        ["1 of 1 (100%)", "1 of 1 (100%)"],
    ]
    assert scores.meets_targets(found)
    assert not scores.meets_targets([one._replace(result={"trust": "stale"}) for one in found])
    assert "sleep(60) does not hold" in refusal


def test_every_memory_of_the_truth_benchmark_is_labelled():
    memories = [one for split in SPLITS for project in read_split(split) for one in project.memories]
    assert memories
    assert [one.title for one in memories if one.still_true is None or not one.reason] == []
