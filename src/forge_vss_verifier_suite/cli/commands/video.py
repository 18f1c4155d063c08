"""`vss video`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..judging import file_argument, judge_settings, model_option
from ..options import (
    EXIT_STATUS,
    echo_json,
    echo_reading,
    embedded_option,
    json_option,
    prompt_option,
    require_drawable,
    strict_option,
    timeout_option,
    verifier_options,
    wrong_usage,
)

if TYPE_CHECKING:
    from ...vision.video import Progress


@click.command("video")
@file_argument
@prompt_option
@embedded_option
@strict_option
@click.option("--count", multiple=True, metavar="LABEL=N", help="birds=5, dogs=2+ or cars=2-4.")
@click.option("--relation", multiple=True, metavar="SUBJECT=RELATION_TARGET", help="cat=inside_box.")
@click.option("--frames", type=int, default=4, show_default=True, help="How many frames to sample at first.")
@click.option("--max-hold", type=float, metavar="SECONDS", help="The longest stillness that is meant.")
@click.option("--judge", is_flag=True, help="Upload the sampled frames for a vision model's paid review.")
@model_option
@click.option("--footage", is_flag=True, help="Judge as generated footage, not as a simple cartoon.")
@click.option("--judge-prompt", metavar="TEXT", help="Ask the judge this instead.")
@click.option(
    "--max-tokens", type=click.IntRange(1), help="The longest reply from the judge.  [default: 800]"
)
@click.option(
    "--annotate",
    "--contact-sheet",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw a contact sheet of the sampled and faulty frames into this image file.",
)
@timeout_option
@verifier_options
@json_option
def command(
    file: Path,
    prompt: str | None,
    embedded: bool,
    strict: bool,
    count: list[str],
    relation: list[str],
    frames: int,
    max_hold: float | None,
    judge: bool,
    model: str | None,
    footage: bool,
    judge_prompt: str | None,
    max_tokens: int | None,
    annotate: Path | None,
    timeout_s: float,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Scan every frame of a clip for faults, and check what a few of them show."""
    from ... import vision
    from ...domain.assertions import Claims
    from ...request import make_request
    from ...settings import Settings
    from ...vision.video import ClipOptions, needs_verifier, verify_clip

    if not judge and (model or footage or judge_prompt or max_tokens):
        raise click.UsageError("--model, --footage, --judge-prompt and --max-tokens need --judge")
    if annotate:
        require_drawable(annotate, file)
    reviewer = verifier = None
    with wrong_usage():
        request = make_request(
            Claims.from_text(count, relation),
            prompt=prompt,
            embedded_in=file if embedded else None,
            strict=strict,
            timeout_s=timeout_s,
        )
        if judge:
            reviewer = vision.VisionLMVerifier(
                **judge_settings(model, settings.get("cassettes"), settings.get("ladder")),
                prompt=judge_prompt or (vision.FOOTAGE_PROMPT if footage else vision.DEFAULT_PROMPT),
                max_tokens=max_tokens or vision.VisionLMVerifier.max_tokens,
            )
            if settings.get("backend", Settings.from_environment().backend) in (None, "local"):
                settings.pop("ladder", None)  # It named the judge.
        if needs_verifier(request):
            from ...suite.verifier import Verifier

            verifier = Verifier(**settings)
        echo_reading(request, to_stderr=as_json)
        with _progress() as progress:
            result = verify_clip(file, request, verifier, ClipOptions(reviewer, frames, max_hold, progress))
    if as_json:
        echo_json(result)
    else:
        from ...report.video import print_video

        print_video(result)
    if annotate and result["video"]:
        from ...report.contact_sheet import contact_sheet

        annotate.parent.mkdir(parents=True, exist_ok=True)
        contact_sheet(file, result).save(annotate)
    raise SystemExit(EXIT_STATUS[result["verdict"]])


@contextmanager
def _progress() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as bar:
        task = bar.add_task("Opening", total=None)

        def show(step: str, done: float, total: float | None) -> None:
            bar.update(task, description=step, completed=done, total=total)

        yield show
