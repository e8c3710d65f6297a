"""Loads each suite into a team, asks its queries over HTTP, and scores the answers. Exits 1 past a target.

python -m benchmarks.recall.quality SUITES WORK_FOLDER
"""

import json
import math
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from benchmarks.recall.servers import Agent, inside, running
from benchmarks.recall.suites import Row, Suite, read_suites
from benchmarks.recall.variants import VARIANTS
from stoat_server.hosting.up.scratch import ScratchServer

SMALL_TEAMS, SMALL_TEAM_SIZE = 20, 5


@dataclass
class Scores:
    ndcg: dict[str, list[float]] = field(default_factory=dict)
    first: list[bool] = field(default_factory=list)
    top_five: list[bool] = field(default_factory=list)
    kept: list[bool] = field(default_factory=list)
    abstained: list[bool] = field(default_factory=list)

    def add(self, suite: str, query: Row, ranked: list[str], by_default: list[str] | None) -> None:
        relevant = set(query["relevant"])
        if not relevant:
            self.abstained += [] if by_default is None else [not by_default]
            return
        gain = sum(1 / math.log2(rank + 2) for rank, note in enumerate(ranked[:10]) if note in relevant)
        ideal = sum(1 / math.log2(rank + 2) for rank in range(min(len(relevant), 10)))
        self.ndcg.setdefault(suite, []).append(gain / ideal)
        self.first.append(bool(relevant & set(ranked[:1])))
        self.top_five.append(bool(relevant & set(ranked[:5])))
        if self.top_five[-1] and by_default is not None:
            self.kept.append(bool(relevant & set(by_default)))

    @property
    def mean_ndcg(self) -> float:
        return mean(map(mean, self.ndcg.values()))

    def print(self, name: str) -> None:
        suites = " / ".join(f"{mean(values):.3f}" for values in self.ndcg.values())
        shares = (self.first, self.top_five, self.kept, self.abstained)
        cells = [f"{mean(values):.1%}" if values else "" for values in shares]
        print("", name, f"{self.mean_ndcg:.3f}", suites, *cells, "", sep=" | ", flush=True)


def judged(suite: Suite) -> list[Row]:
    return [query for query in suite.queries if query.get("why") != "removed"]


def small_teams(suite: Suite) -> list[Suite]:
    """Each is a repository with the notes of five queries, which is also asked five off-topic ones."""
    dice = random.Random(suite.name)
    answerable = [query for query in suite.queries if query["relevant"]]
    off_topic = [query for query in suite.queries if query.get("why") == "off-topic"]
    teams = []
    for number in range(SMALL_TEAMS):
        asked = [
            {**query, "relevant": query["relevant"][:1]} for query in dice.sample(answerable, SMALL_TEAM_SIZE)
        ]
        notes = [note for note in suite.notes if any(note["id"] in query["relevant"] for query in asked)]
        teams.append(Suite(f"{suite.name}-{number}", notes, asked + dice.sample(off_topic, SMALL_TEAM_SIZE)))
    return teams


def load(server: ScratchServer, suites: list[Suite], record: Path) -> dict[str, str]:
    """Each suite goes to a repository of its own. Returns the note that each slug stands for."""
    if not record.exists():
        agent, notes = Agent(server, "starter"), {}
        for suite in suites:
            for note in suite.notes:
                fields = {"title": note["title"][:200], "body": note["body"], "tags": note["tags"]}
                stored = agent.post("memories", kind="reference", repository=f"suite/{suite.name}", **fields)
                notes[stored["slug"]] = note["id"]
        record.write_text(json.dumps(notes))
    return dict(json.loads(record.read_bytes()))


def ask(agent: Agent, suites: list[Suite], notes: dict[str, str], mangle: Callable[[str], str]) -> Scores:
    scores = Scores()
    for suite in suites:
        for query in judged(suite):
            asked = {"query": mangle(query["text"]), "repository": f"suite/{suite.name}"}
            ranked, by_default = (
                [notes[result["slug"]] for result in agent.post("recall", **asked, **options)["results"]]
                for options in ({"limit": 10, "min_relevance": 0}, {})
            )
            scores.add(suite.name.partition("-")[0], query, ranked, by_default)
    return scores


def main(suites_folder: Path, folder: Path) -> bool:
    suites = read_suites(suites_folder)
    small = [team for suite in suites for team in small_teams(suite)]
    results = {}
    print(f" | | nDCG@10 | {' / '.join(suite.name for suite in suites)} | hit@1 | hit@5 | kept | abstained |")
    for name, variables in {"Stoat": {}, "Words alone": {"STOAT_EMBEDDING_MODEL": "none"}}.items():
        with running(folder, **variables) as server:
            notes, agent = load(server, suites + small, folder / "notes.json"), Agent(server, "starter")
            if not variables:
                agent.wait_for_worker()
                alone, by_vectors = Scores(), inside(server, "vectors_alone", suites_folder)
                for suite in suites:
                    for query in judged(suite):
                        alone.add(suite.name, query, [notes[slug] for slug in by_vectors[query["id"]]], None)
                alone.print("Vectors alone")
            for variant, mangle in VARIANTS.items():
                results[name, variant] = ask(agent, suites, notes, mangle)
                results[name, variant].print(f"{name}, {variant}")
            ask(agent, small, notes, str).print(f"{name}, {SMALL_TEAM_SIZE} memories")
    stoat, words = results["Stoat", "as written"], results["Words alone", "as written"]
    ranks_well = stoat.mean_ndcg >= 0.87 and words.mean_ndcg >= 0.79
    return ranks_well and mean(stoat.kept) >= 0.95 and mean(stoat.abstained) >= 0.93


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(not main(*(Path(argument).absolute() for argument in sys.argv[1:])))
