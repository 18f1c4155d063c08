"""Check generated images and rendered video for structural faults."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import api
from .api import (
    run_verifier_suite,
    verify_count_containment,
    verify_perspective_depth,
    verify_shadow_light,
    verify_suite,
)

if TYPE_CHECKING:
    from . import vision as vision
    from . import vss_ledger_adapter as vss_ledger_adapter
    from .audit.store import MemoryStore as MemoryStore
    from .audit.store import SQLiteStore as SQLiteStore
    from .batch.compare.runs import compare_runs as compare_runs
    from .batch.run import verify_batch as verify_batch
    from .domain.assertions import Claims as Claims
    from .domain.geometry import Box as Box
    from .domain.objects import Detection as Detection
    from .domain.request import Request as Request
    from .domain.results import SuiteResult as SuiteResult
    from .domain.results import VerifierResult as VerifierResult
    from .integrations.ranking import best_of_n as best_of_n
    from .integrations.rewards import reward as reward
    from .judge.cassettes import Cassettes as Cassettes
    from .media.embedded import embedded_prompt as embedded_prompt
    from .observe.objects.detector import Detector as Detector
    from .prompts import parse_prompt as parse_prompt
    from .prompts import read_prompt as read_prompt
    from .repair.api import plan_repair as plan_repair
    from .repair.api import repair_image as repair_image
    from .repair.engine import Repairer as Repairer
    from .report.overlay import annotate as annotate
    from .request import make_request as make_request
    from .suite.verifier import Verifier as Verifier

# Loaded on first use, so that importing the package loads no model runtime.
_MODULES = ("vision", "vss_ledger_adapter")
_HOMES = {
    "Box": "domain.geometry",
    "Cassettes": "judge.cassettes",
    "Claims": "domain.assertions",
    "Detection": "domain.objects",
    "Detector": "observe.objects.detector",
    "MemoryStore": "audit.store",
    "Repairer": "repair.engine",
    "Request": "domain.request",
    "SQLiteStore": "audit.store",
    "SuiteResult": "domain.results",
    "Verifier": "suite.verifier",
    "VerifierResult": "domain.results",
    "annotate": "report.overlay",
    "best_of_n": "integrations.ranking",
    "compare_runs": "batch.compare.runs",
    "embedded_prompt": "media.embedded",
    "make_request": "request",
    "parse_prompt": "prompts",
    "plan_repair": "repair.api",
    "read_prompt": "prompts",
    "repair_image": "repair.api",
    "reward": "integrations.rewards",
    "verify_batch": "batch.run",
}

__all__ = [
    "api",
    "run_verifier_suite",
    "verify_count_containment",
    "verify_perspective_depth",
    "verify_shadow_light",
    "verify_suite",
]
__all__ += [*_MODULES, *_HOMES]


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
