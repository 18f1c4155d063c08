"""What every node shares: its inputs as a request, and a batch checked with progress."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...domain.assertions import Claims
from ...domain.request import Request
from ...domain.results import SuiteResult
from ...media.embedded.comfyui import positive_prompt
from ...report.summary import coverage, findings
from ...request import make_request
from ...suite.verifier import default_verifier
from ..rewards import scorable

CHECKS = {
    "everything": None,
    "objects": ["count_containment"],
    "geometry": ["perspective_depth", "shadow_light"],
}


def inputs(**own: tuple[Any, ...]) -> dict[str, dict[str, Any]]:
    """`INPUT_TYPES` for a node that takes `own` besides what to check."""

    def text(tooltip: str, **options: Any) -> tuple[str, dict[str, Any]]:
        return "STRING", {"default": "", "tooltip": tooltip, **options}

    prompt = "Empty, with no counts or relations: the prompt of the sampler that made the pictures"
    return {
        "required": {"images": ("IMAGE",)},
        "optional": {
            "prompt": text(prompt, multiline=True, placeholder=prompt),
            "counts": text("apples=3, dogs=2+, people=0"),
            "relations": text("cat=inside_box, cup=on_table"),
            "checks": (list(CHECKS), {"tooltip": "Geometry is perspective and shadows."}),
            "strict": ("BOOLEAN", {"default": False, "tooltip": "Require every detail of the prompt."}),
            **own,
        },
        "hidden": {"graph": "DYNPROMPT", "node_id": "UNIQUE_ID"},
    }


def request_of(
    graph: Any,
    node_id: str,
    prompt: str = "",
    counts: str = "",
    relations: str = "",
    checks: str = "everything",
    strict: bool = False,
) -> Request:
    claims = Claims.from_text(_entries(counts), _entries(relations))
    text = prompt.strip() or None
    if text is None and not claims.each and checks != "geometry":
        text = positive_prompt({name: graph.get_node(name) for name in graph.all_node_ids()}, node_id)
        if not text:
            raise ValueError(
                "prompt: no sampler before this node has a prompt that can be read. "
                "Type or connect one, give counts, or set checks to geometry."
            )
    return make_request(claims, prompt=text, strict=strict, verifiers=CHECKS[checks])


def with_progress(images: Any) -> Iterator[Any]:
    """Each picture of a batch. After Cancel, the bar raises at its next step."""
    from comfy.utils import ProgressBar

    bar = ProgressBar(len(images))
    bar.update(0)
    for image in images:
        yield image
        bar.update(1)


def check(images: Any, request: Request) -> list[SuiteResult]:
    """Raises where the weights or the receipts are broken, which would reject a whole night's pictures."""
    return [scorable(default_verifier().run(image, request)) for image in with_progress(images)]


def report(results: Sequence[SuiteResult], title: str = "Picture") -> str:
    return "\n\n".join(
        "\n".join(
            [
                f"{title} {number}: {result['verdict']}, score {result['score']:.2f}",
                *filter(None, [*findings(result), coverage(result)]),
                f"Receipt {result['audit_receipt_id']}",
            ]
        )
        for number, result in enumerate(results, 1)
    )


def _entries(text: str) -> list[str]:
    return [entry for entry in re.split(r"[,;\n]", text) if entry.strip()]
