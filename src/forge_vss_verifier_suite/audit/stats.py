"""Telemetry, derived from receipts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TypedDict

from ..domain.results import CONFIDENCE_CAP, WORST_FIRST
from .receipt import Json, Link, Receipt, id_of, verifier_results

TOP = 5


class Stats(TypedDict):
    """A rate or an average is None where there is nothing to take it over."""

    calls: int
    sessions: int
    verifier_calls_per_session: float | None
    verifier_verdict_distribution: dict[str, int]
    verifier_avg_latency_ms: float | None
    verifier_hard_violation_types: dict[str, int]
    verifier_soft_violation_types: dict[str, int]
    verifier_model_fallback_rate: float | None
    """Of the calls that a hosted model answered, the share that needed a fallback model."""
    constitutional_floor_compliance_rate: float | None


def stats(
    links: Iterable[Link], *, since: datetime | None = None, session: str | None = None, top: int | None = TOP
) -> Stats:
    """Sum up a store's `links()`. A `since` without a zone is local time."""
    sessions: set[str] = set()
    verdicts = Counter(dict.fromkeys(map(str, reversed(WORST_FIRST)), 0))
    hard: Counter[str] = Counter()
    soft: Counter[str] = Counter()
    latency_ms, hosted, fallbacks, compliant = 0.0, 0, 0, 0
    for link in links:
        receipt = link.receipt()
        early = since is not None and datetime.fromisoformat(receipt["time"]) < since.astimezone()
        if early or session not in (None, receipt["session"]):
            continue
        result = receipt["result"]
        sessions.add(receipt["session"])
        verdicts[result["verdict"]] += 1
        latency_ms += result["latency_ms"]
        hard.update(_types(result, "hard_violations", "error"))
        soft.update(_types(result, "soft_violations", "warning"))
        fell_back = [part["model_fallback"] for part in verifier_results(result) if "model_fallback" in part]
        hosted += bool(fell_back)
        fallbacks += any(fell_back)
        compliant += not broken_floors(link, receipt)
    calls = verdicts.total()
    return {
        "calls": calls,
        "sessions": len(sessions),
        "verifier_calls_per_session": _ratio(calls, len(sessions)),
        "verifier_verdict_distribution": dict(verdicts),
        "verifier_avg_latency_ms": _ratio(latency_ms, calls),
        "verifier_hard_violation_types": dict(hard.most_common(top)),
        "verifier_soft_violation_types": dict(soft.most_common(top)),
        "verifier_model_fallback_rate": _ratio(fallbacks, hosted),
        "constitutional_floor_compliance_rate": _ratio(compliant, calls),
    }


def broken_floors(link: Link, receipt: Receipt) -> list[str]:
    """Test the five floors on what was stored, whatever the result says that it applied."""
    result = receipt["result"]
    parts = [part for part in verifier_results(result) if "verifier" in part]
    found = [v for part in parts for key in ("hard_violations", "soft_violations") for v in part.get(key, ())]
    confidences = [result.get("overall_confidence", 0), *(part.get("confidence", 0) for part in parts)]
    kept = {
        "F2": all(item.get("epistemic_label") == "OBS" for item in (*parts, *found)),
        "F4": all(item.get("verdict") in WORST_FIRST for item in (result, *parts)),
        "F7": all(0 <= confidence <= CONFIDENCE_CAP for confidence in confidences),
        "F9": not {"prompt", "raw_prompt"} & {*receipt["assertions"], *result},
        "F11": id_of(link.body) == link.id,
    }
    return [floor for floor, holds in kept.items() if not holds]


def _types(result: Json, key: str, video_severity: str) -> Iterator[str]:
    for part in verifier_results(result):
        yield from (found["type"] for found in part.get(key, ()))
    for finding in result.get("findings", ()):
        if finding["severity"] == video_severity:
            yield finding.get("type") or "video_finding"


def _ratio(total: float, count: int) -> float | None:
    return total / count if count else None
