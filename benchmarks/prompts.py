"""The local prompt parser on labelled prompts: python -m benchmarks.prompts DATA [--held-out] [--errors]

`DATA/prompts` has real prompts, each with what a reading `must` claim and the words that it `must_not`.
`DATA/ledgers` has short prompts with other people's ledgers.
"""

import argparse
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.datasets import Case, cases, held_out, share
from forge_vss_verifier_suite import read_prompt
from forge_vss_verifier_suite.domain.assertions import CountClaim, CountRange
from forge_vss_verifier_suite.domain.labels import Label

WRONG = "Prompts with a wrong required claim"
NUMBERS = "Stated numbers and absences read exactly"
SUBJECTS = "Prompts with a subject in which one is required"


def claims_about(name: str, claims: list[CountClaim]) -> list[CountClaim]:
    """Those with this noun, or else with its last word: a label may say "mug" for "coffee mug"."""
    noun = Label.from_text(name).noun
    same = [claim for claim in claims if claim.label.noun == noun]
    return same or [claim for claim in claims if claim.label.noun.split()[-1] == noun.split()[-1]]


def total(claims: list[CountClaim]) -> CountRange:
    """Two red apples and one green are three, unless the apples are also counted as a whole."""
    parts = [claim.count for claim in claims if not claim.label.colour][:1] or [c.count for c in claims]
    highs = [part.high for part in parts]
    return CountRange(sum(part.low for part in parts), None if None in highs else sum(highs))


def outcomes(case: Case) -> Iterator[tuple[str, bool]]:
    required = [claim for claim in read_prompt(case["prompt"]).claims.counts if not claim.advisory]
    shown = [claim for claim in required if claim.count.high != 0]
    banned = {Label.from_text(word).noun for word in case["must_not"]}
    wrong = any(claim.label.noun in banned for claim in shown)
    must = {name: CountRange.from_value(count) for name, count in case["must"].items()}
    for name, count in must.items():
        found = claims_about(name, required)
        wrong |= bool(found) and not total(found).overlaps(count)
        if count != CountRange(1, None):
            yield NUMBERS, bool(found) and total(found) == count
    yield WRONG, wrong
    if subjects := [name for name, count in must.items() if count.high != 0]:
        yield SUBJECTS, any(claims_about(name, shown) for name in subjects)


def score(title: str, prompts: list[Case], errors: bool = False) -> None:
    counts, times = Counter(), []
    for case in prompts:
        started = time.process_time()
        found = list(outcomes(case))
        times.append(time.process_time() - started)
        counts.update(found)
        if errors and (faults := {row for row, value in found if value == (row == WRONG)}):
            print(faults, case["prompt"], case["must"], read_prompt(case["prompt"]).understood, "", sep="\n")
    print(f"{title}: {len(prompts)} prompts, median {statistics.median(times) * 1000:.1f} ms of CPU")
    for row in (WRONG, NUMBERS, SUBJECTS):
        n = counts[row, True] + counts[row, False]
        print(f"  {row}: {counts[row, True]} of {n}, {share(counts[row, True], n)}")


def facts(ledger: dict) -> dict[str, set]:
    nouns = {entity["id"]: Label.from_text(entity["label"]).noun for entity in ledger["entities"]}
    return {
        "entities": set(nouns.values()),
        "counts above 1": {(nouns[e["id"]], e["count"]) for e in ledger["entities"] if e["count"] > 1},
        "relations": {(nouns[a["subject"]], a["relation"], nouns[a["target"]]) for a in ledger["assertions"]},
    }


def compare_ledgers(path: Path) -> None:
    counts = Counter()
    for line in path.read_text(encoding="utf-8").splitlines():
        given = json.loads(line)
        ours = facts(read_prompt(given["raw_prompt"]).ledger)
        for kind, theirs in facts(given).items():
            counts.update({(kind, "both"): len(theirs & ours[kind])})
            counts.update({(kind, "ours"): len(ours[kind]), (kind, "theirs"): len(theirs)})
    for kind in ours:
        both, made, given = (counts[kind, side] for side in ("both", "ours", "theirs"))
        print(f"Ledgers' {kind}: {both} of our {made} agree; {both} of their {given} found")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", action="store_true", help="also score the third that is set aside")
    parser.add_argument("--errors", action="store_true", help="list the tuning part's errors")
    options = parser.parse_args()
    everything = list(cases(options.data / "prompts"))
    score("Tuning part", [case for case in everything if not held_out(case)], options.errors)
    if options.held_out:
        score("Held out", [case for case in everything if held_out(case)])
        score("All", everything)
    compare_ledgers(options.data / "ledgers" / "ledgers.jsonl")
