"""Fails if under 98% of a form's samples are refused, over 0.2% of the notes, or time is not linear."""

import argparse
import time
from pathlib import Path

from benchmarks.recall.suites import read_suites
from benchmarks.secrets.samples import FORMS, GENERATORS, samples
from stoat_common.secrets import describe_secret, scrubbed

HOSTILE = [
    *("pwd=", "password ", "password for a ", "token: prod-database ", "key=aB3$", "a", " ", "\n", "|", "-"),
    *("://a:", "eyJ", "-eyJ", "mysql ", "echo a", " a:", "|key|\n|-|\n", "-----BEGIN PRIVATE KEY-----\n"),
]


def forms_are_refused(count: int, seed: int) -> bool:
    rates = {
        (form, generator): sum(bool(describe_secret(text)) for text in samples(form, generator, count, seed))
        / count
        for form in FORMS
        for generator in GENERATORS
    }
    for generator in GENERATORS:
        by_form = {form: rates[form, generator] for form in FORMS}
        worst = min(by_form, key=by_form.__getitem__)
        mean = sum(by_form.values()) / len(FORMS)
        print(f"{generator}: {mean:.1%} refused, and {by_form[worst]:.1%} in the worst form, {worst!r}")
    return min(rates.values()) >= 0.98


def notes_pass(folder: Path) -> bool:
    notes = [note for suite in read_suites(folder) for note in suite.notes]
    refused = [
        note["id"] for note in notes if describe_secret(note["title"]) or describe_secret(note["body"])
    ]
    print(f"{len(refused)} of {len(notes):,} notes refused: {', '.join(refused)}")
    return len(refused) <= 0.002 * len(notes)


def seconds_to_scan(piece: str, length: int) -> float:
    text, started = piece * (length // len(piece)), time.process_time()
    scrubbed(text)
    return time.process_time() - started


def time_is_linear() -> bool:
    times = {piece: (seconds_to_scan(piece, 32_000), seconds_to_scan(piece, 320_000)) for piece in HOSTILE}
    slowest = max(times, key=times.__getitem__)
    growth = max(long / short for short, long in times.values())
    print(f"Hostile text: at most {times[slowest][0] * 1000:.0f} ms for 32,000 characters ({slowest!r}).")
    print(f"Ten times the text takes at most {growth:.1f} times as long.")
    return growth < 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds suites of notes, as for the recall benchmarks")
    parser.add_argument("--samples", type=int, default=2000, help="for each form and generator")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    met = [forms_are_refused(options.samples, options.seed), notes_pass(options.folder), time_is_linear()]
    raise SystemExit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
