"""The nodes. ComfyUI's own modules exist only in its process, so they are imported where they are used.

An IMAGE is a tensor of batch x height x width x RGB, from 0 to 1. In a MASK, 1 is to be repainted.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...domain.results import SuiteResult
from ...report.overlay import annotate
from ...suite.verifier import default_verifier
from ..rewards import scorable
from .checking import check, inputs, report, request_of, with_progress
from .reseeding import Reseeding

MAX_ATTEMPTS = 20
ACCEPTED = {"PASS": ("PASS",), "PASS and HOLD": ("PASS", "HOLD")}

_ACCEPT = (list(ACCEPTED), {"tooltip": "HOLD means that something could not be decided."})


class _Node:
    CATEGORY = "VSS"
    FUNCTION = "run"
    RETURN_TYPES: tuple[str, ...]

    @classmethod
    def INPUT_TYPES(cls) -> dict[str, dict[str, Any]]:
        return inputs()


class Verify(_Node):
    DESCRIPTION = "Checks each picture's objects, perspective and shadows, and draws the evidence."
    RETURN_TYPES = ("IMAGE", "STRING", "FLOAT", "STRING")
    RETURN_NAMES = ("overlay", "verdict", "score", "report")
    OUTPUT_IS_LIST = (True, True, True, False)
    OUTPUT_NODE = True

    def run(self, images: Any, **asked: Any) -> dict[str, Any]:
        results = check(images, request_of(**asked))
        overlays = [
            _tensor(images, np.asarray(annotate(image, result)) / 255) if result["image"] else image[None]
            for image, result in zip(with_progress(images), results, strict=True)
        ]
        verdicts, scores = [each["verdict"] for each in results], [each["score"] for each in results]
        return _reported(report(results), overlays, verdicts, scores)


class Gate(_Node):
    DESCRIPTION = (
        "Splits a batch by verdict. Whatever follows an empty output is skipped, and the queue goes on."
    )
    RETURN_TYPES = ("IMAGE", "IMAGE", "LATENT", "STRING")
    RETURN_NAMES = ("accepted", "rejected", "accepted_latent", "report")

    @classmethod
    def INPUT_TYPES(cls) -> dict[str, dict[str, Any]]:
        return inputs(accept=_ACCEPT, latent=("LATENT", {"tooltip": "The pictures' latents, to upscale."}))

    def run(self, images: Any, accept: str = "PASS", latent: Any = None, **asked: Any) -> dict[str, Any]:
        if latent is not None and len(latent["samples"]) != len(images):
            raise ValueError(f"latent: it holds {len(latent['samples'])} for {len(images)} pictures")
        results = check(images, request_of(**asked))
        kept, dropped = _split(results, accept)
        latents = _latents(latent, kept) if kept and latent is not None else _nothing()
        return _reported(report(results), _some(images, kept), _some(images, dropped), latents)


class BestOfN(_Node):
    DESCRIPTION = "Picks the best picture of a batch. The best of a bad batch is still a FAIL."
    RETURN_TYPES = ("IMAGE", "INT", "STRING", "FLOAT", "STRING")
    RETURN_NAMES = ("best", "index", "verdict", "score", "report")

    def run(self, images: Any, **asked: Any) -> dict[str, Any]:
        results = check(images, request_of(**asked))
        best = _best(results)
        return _reported(
            report(results), images[[best]], best, results[best]["verdict"], results[best]["score"]
        )


@dataclass(frozen=True, eq=False)
class _Attempts:
    """What one `Retry` hands to the next."""

    reports: tuple[str, ...]
    best_image: Any
    best_score: float
    next_seeds: list[int]


class Retry(_Node):
    DESCRIPTION = "Makes the picture again with new seeds until it is accepted, up to a bound."
    RETURN_TYPES = ("IMAGE", "IMAGE", "INT", "STRING")
    RETURN_NAMES = ("accepted", "rejected", "attempts", "report")
    # Otherwise each item of a list would have the whole list made again.
    INPUT_IS_LIST = True

    @classmethod
    def INPUT_TYPES(cls) -> dict[str, dict[str, Any]]:
        bound = {"default": 4, "min": 1, "max": MAX_ATTEMPTS, "tooltip": "The first one included."}
        types = inputs(accept=_ACCEPT, max_attempts=("INT", bound))
        types["hidden"]["earlier"] = ("VSS_ATTEMPTS",)
        return types

    def run(self, **lists: list[Any]) -> dict[str, Any]:
        for name, values in lists.items():
            if len(values) != 1:
                raise ValueError(f"{name}: VSS Retry takes one batch, not a list. Use VSS Gate for lists.")
        return self._attempt(**{name: values[0] for name, values in lists.items()})

    def _attempt(
        self,
        images: Any,
        accept: str = "PASS",
        max_attempts: int = 4,
        earlier: _Attempts | None = None,
        **asked: Any,
    ) -> dict[str, Any]:
        from comfy_execution.graph_utils import GraphBuilder

        request = request_of(**asked)
        results = check(images, request)
        number = len(earlier.reports) + 1 if earlier else 1
        builder, graph = GraphBuilder(), asked["graph"]
        given = graph.get_node(asked["node_id"])["inputs"]
        reseeding = Reseeding(graph, builder, number, salt=str(results[0]["image_sha256"]))
        redrawn = reseeding.link(given["images"])
        if not reseeding.seeds:
            raise ValueError("images: no node before this one has a seed or noise_seed to change.")

        seeds = f"seed {', '.join(map(str, earlier.next_seeds))}" if earlier else "the workflow's seed"
        reports = (
            *(earlier.reports if earlier else ()),
            report(results, f"Attempt {number}, {seeds}, picture"),
        )
        kept, dropped = _split(results, accept)
        if kept:
            return _reported("\n\n".join(reports), images[kept], _some(images, dropped), number)
        best = _best(results)
        image, score = images[[best]], results[best]["score"]
        if earlier and earlier.best_score >= score:
            image, score = earlier.best_image, earlier.best_score
        # No seed can meet a prompt in which nothing was understood.
        if number >= min(max_attempts, MAX_ATTEMPTS) or request.claims.unread:
            return _reported("\n\n".join(reports), _nothing(), image, number)
        attempts = _Attempts(reports, image, score, reseeding.seeds)
        again = builder.node("VSSRetry", **given | {"images": redrawn, "earlier": attempts})
        return {"expand": builder.finalize(), "result": tuple(map(again.out, range(len(self.RETURN_TYPES))))}


class RepairMasks(_Node):
    DESCRIPTION = "For each picture that fails, where to inpaint and what with. The others go to `unchanged`."
    RETURN_TYPES = ("IMAGE", "MASK", "STRING", "STRING", "IMAGE", "STRING")
    RETURN_NAMES = ("image", "mask", "prompt", "negative_prompt", "unchanged", "report")
    OUTPUT_IS_LIST = (True, True, True, True, False, False)

    def run(self, images: Any, **asked: Any) -> dict[str, Any]:
        from ...repair.engine import Repairer

        request, repairer = request_of(**asked), Repairer(default_verifier())
        plans = [repairer.plan(image, request) for image in with_progress(images)]
        edits, lines = [], [report([scorable(plan.result) for plan in plans]), ""]
        for index, plan in enumerate(plans):
            if not plan.steps:
                continue
            # One inpainting pass has one prompt, so steps that need another are left for the next.
            first = plan.steps[0]
            now = [step for step in plan.steps if step.prompt == first.prompt]
            mask = _tensor(images, np.logical_or.reduce([step.mask for step in now]))
            edits.append((images[[index]], mask, first.prompt, first.negative_prompt))
            lines += [
                f"Picture {index + 1}: {step.action} {step.entity}"
                + ("" if step.prompt == first.prompt else ", in a later pass")
                for step in plan.steps
            ]
        columns = map(list, zip(*edits, strict=True)) if edits else [_nothing()] * 4
        unchanged = _some(images, [index for index, plan in enumerate(plans) if not plan.steps])
        return _reported("\n".join(lines).strip(), *columns, unchanged)


def _reported(text: str, *outputs: Any) -> dict[str, Any]:
    return {"ui": {"text": [text]}, "result": (*outputs, text)}


def _nothing() -> Any:
    """Skips, with no error, every node that this is given to."""
    from comfy_execution.graph_utils import ExecutionBlocker

    return ExecutionBlocker(None)


def _some(images: Any, indices: list[int]) -> Any:
    return images[indices] if indices else _nothing()


def _split(results: list[SuiteResult], accept: str) -> tuple[list[int], list[int]]:
    kept = [index for index, result in enumerate(results) if result["verdict"] in ACCEPTED[accept]]
    return kept, [index for index in range(len(results)) if index not in kept]


def _best(results: list[SuiteResult]) -> int:
    return max(range(len(results)), key=lambda index: results[index]["score"])


def _latents(latent: dict[str, Any], kept: list[int]) -> dict[str, Any]:
    """`batch_index` gives each the noise that it would have had in the whole batch."""
    places = latent.get("batch_index", range(len(latent["samples"])))
    chosen = latent | {"samples": latent["samples"][kept], "batch_index": [places[index] for index in kept]}
    if (masks := latent.get("noise_mask")) is not None:
        chosen["noise_mask"] = masks[[index % len(masks) for index in kept]]
    return chosen


def _tensor(like: Any, array: Any) -> Any:
    """A batch of one, of the type and on the device of `like`."""
    return like.new_tensor(array[None])


_NODES = {
    "VSS Verify": Verify,
    "VSS Gate": Gate,
    "VSS Best of N": BestOfN,
    "VSS Retry": Retry,
    "VSS Repair Masks": RepairMasks,
}
NODE_CLASS_MAPPINGS = {f"VSS{node.__name__}": node for node in _NODES.values()}
NODE_DISPLAY_NAME_MAPPINGS = {f"VSS{node.__name__}": name for name, node in _NODES.items()}
