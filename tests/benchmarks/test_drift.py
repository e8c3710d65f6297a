import subprocess
import sys
from pathlib import Path

from benchmarks.drift.labels import Snapshot

ROOT = Path(__file__).parents[2]


def test_the_drift_benchmark_counts_each_method_on_a_commit(tmp_path):
    def commit(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        identity = [
            "-c",
            "user.name=owner",
            "-c",
            "user.email=owner@example.test",
            "-c",
            "commit.gpgsign=false",
        ]
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Edit"]):
            subprocess.run(["git", "-C", tmp_path, *command], check=True, capture_output=True)

    commit({"a.py": "def kept(): return 'a'\ndef edited(): return 1\ndef moved(): pass\ndef gone(): pass\n"})
    commit({"a.py": 'def kept():\n    return "a"\ndef edited(): return 2\n', "b.py": "def moved(): pass\n"})
    command = [sys.executable, "-m", "benchmarks.drift", tmp_path, "--commit", "HEAD"]
    report = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    assert "| HEAD | 2 | 2 | 100.00% (2) / 0 | 0.00% (0) / 0 | 0.00% (0) / 0 |" in report
    assert "Moves followed to the labelled place: 1 of 1" in report


def test_the_drift_labels_take_equivalent_type_spellings_for_the_same_code():
    def functions(hint):
        code = f"import typing as t\nfrom typing import List, Optional\ndef f(a: {hint}): pass"
        return Snapshot({"a.py": code.encode()}).functions

    for hint in ("Optional[List[int]]", "t.Union[None, t.List[int]]", "None | list[int]"):
        assert functions(hint) == functions("list[int] | None") != functions("list[int]")
