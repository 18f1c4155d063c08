"""The telemetry of `vss stats` for Prometheus, kept up as receipts are written."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from ..audit.receipt import Json, Receipt, new_link
from ..audit.stats import stats
from ..audit.store import ReceiptStore
from ..domain.results import WORST_FIRST

_LATENCY_BUCKETS_S = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_COUNTS = {
    "verifier_verdict_distribution": ("verdict", "Calls, by verdict."),
    "verifier_hard_violation_types": ("type", "Hard violations, by type."),
    "verifier_soft_violation_types": ("type", "Soft violations, by type."),
}
_MEANS = {
    "verifier_avg_latency_ms": "The mean time of a call, without queueing.",
    "verifier_model_fallback_rate": "The share of hosted answers that came from a fallback model.",
    "constitutional_floor_compliance_rate": "The share of receipts that keep all five floors.",
}


class Metrics:
    """A receipt store that counts what it passes on to `store`."""

    def __init__(self, store: ReceiptStore) -> None:
        self._store = store
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._calls = Gauge("verifier_calls_per_session", "Receipts since the start.", registry=registry)
        self._counts = {
            name: Counter(name, about, [label], registry=registry) for name, (label, about) in _COUNTS.items()
        }
        for verdict in WORST_FIRST:
            self._counts["verifier_verdict_distribution"].labels(verdict)
        self._means = {name: _Mean(Gauge(name, about, registry=registry)) for name, about in _MEANS.items()}
        self._latency = Histogram(
            "verifier_latency_seconds", "Without queueing.", buckets=_LATENCY_BUCKETS_S, registry=registry
        )
        self._unwritten = Counter("vss_receipts_unwritten", "Receipts that were refused.", registry=registry)
        self._answers = Counter("vss_http_responses", "Answers, by status.", ["status"], registry=registry)
        self._accepted = Gauge("vss_requests_in_progress", "Waiting or being worked on.", registry=registry)

    def append(self, call: str, session: str, assertions: Json, result: Json) -> str:
        with self._unwritten.count_exceptions():
            receipt = self._store.append(call, session, assertions, result)
        figures: Json = stats([new_link(1, None, call, session, assertions, result)], top=None)
        self._calls.inc()
        self._latency.observe(figures["verifier_avg_latency_ms"] / 1000)
        for name, counter in self._counts.items():
            for label, count in figures[name].items():
                counter.labels(label).inc(count)
        for name, mean in self._means.items():
            if figures[name] is not None:
                mean.add(figures[name])
        return receipt

    def get(self, id: str) -> Receipt | None:
        return self._store.get(id)

    def answered(self, status: int) -> None:
        self._answers.labels(status).inc()

    def watch_queue(self, accepted: Callable[[], int]) -> None:
        self._accepted.set_function(accepted)


class _Mean:
    def __init__(self, gauge: Gauge) -> None:
        self._gauge, self._lock = gauge, threading.Lock()
        self._total, self._count = 0.0, 0
        gauge.set(math.nan)

    def add(self, value: float) -> None:
        with self._lock:
            self._total += value
            self._count += 1
            self._gauge.set(self._total / self._count)
