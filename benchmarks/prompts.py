"""The local prompt parser on labelled prompts: python -m benchmarks.prompts DATA

`DATA/ledgers` has prompts with other people's ledgers, and `DATA/counting/generated` pictures with the
prompts that made them and the counts that they really show.
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.datasets import cases, share
from forge_vss_verifier_suite import MemoryStore, Verifier, read_prompt
from forge_vss_verifier_suite.domain.labels import Label


def facts(ledger: dict) -> dict[str, set]:
    nouns = {entity["id"]: Label.from_text(entity["label"]).noun for entity in ledger["entities"]}
    return {
        "entities": set(nouns.values()),
        "counts above 1": {(nouns[e["id"]], e["count"]) for e in ledger["entities"] if e["count"] > 1},
        "relations": {(nouns[a["subject"]], a["relation"], nouns[a["target"]]) for a in ledger["assertions"]},
    }


def compare_ledgers(path: Path) -> None:
    tally, times = Counter(), []
    for line in path.read_text(encoding="utf-8").splitlines():
        given = json.loads(line)
        started = time.process_time()
        ours = facts(read_prompt(given["raw_prompt"]).ledger)
        times.append(time.process_time() - started)
        for kind, theirs in facts(given).items():
            tally.update({(kind, "both"): len(theirs & ours[kind])})
            tally.update({(kind, "ours"): len(ours[kind]), (kind, "theirs"): len(theirs)})
    for kind in ours:
        both, made, given = (tally[kind, side] for side in ("both", "ours", "theirs"))
        print(f"{kind}: {both} of our {made} agree; {both} of their {given} found")
    print(f"median {statistics.median(times) * 1000:.1f} ms of CPU a prompt")


def verify_by_prompt(folder: Path) -> None:
    """A picture is known to be wrong where a labelled count contradicts what its prompt asks."""
    verifier, verdicts = Verifier(receipts=MemoryStore()), Counter()
    for case in cases(folder):
        if case.get("prompt"):
            claims = read_prompt(case["prompt"]).claims
            shown = {Label.from_text(label).noun: count for label, count in case["counts"].items()}
            met = [shown[c.label.noun] in c.count for c in claims.counts if c.label.noun in shown]
            if not all(met) or (len(met) == len(claims.counts) and not claims.relations):
                result = verifier.verify(case["path"], claims, verifiers=["count_containment"])
                verdicts[all(met), result["verdict"]] += 1
    for right, name in ((True, "counts as asked"), (False, "counts not as asked")):
        total = sum(n for (kind, _), n in verdicts.items() if kind == right)
        shares = ", ".join(f"{v} {share(verdicts[right, v], total)}" for v in ("PASS", "HOLD", "FAIL"))
        print(f"{total} pictures with {name}: {shares}")


if __name__ == "__main__":
    compare_ledgers(Path(sys.argv[1], "ledgers", "ledgers.jsonl"))
    verify_by_prompt(Path(sys.argv[1], "counting", "generated"))
