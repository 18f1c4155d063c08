"""`vss lipsync`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..judging import (
    answer,
    end_option,
    file_argument,
    judge_settings,
    model_option,
    start_option,
)
from ..options import cassette_options, json_option, wrong_usage

if TYPE_CHECKING:
    from ...judge.cassettes import Cassettes


@click.command("lipsync")
@file_argument
@click.argument("text")
@start_option
@end_option
@click.option("--frames", type=int, default=12, show_default=True, help="The most frames in the strip.")
@click.option("--min-score", type=click.IntRange(1, 5), default=3, show_default=True, help="FAIL below this.")
@model_option
@cassette_options
@json_option
def command(
    file: Path,
    text: str,
    start: float,
    end: float | None,
    frames: int,
    min_score: int,
    model: str | None,
    cassettes: Cassettes | None,
    as_json: bool,
) -> None:
    """Ask a vision model how well the lips in a span of a clip read as TEXT, from 1 to 5."""
    from ... import vision

    def ask() -> tuple[str, str, dict[str, Any]]:
        scored = vision.judge_legibility(
            vision.frame_strip(file, start, end, frame_count=frames), text, **judge
        )
        if scored is None:
            return "HOLD", "The judge gave no score.", {}
        score, heard = scored
        verdict = "PASS" if score >= min_score else "FAIL"
        return verdict, f'Legibility {score} of 5, heard "{heard}"', {"legibility": score, "heard": heard}

    with wrong_usage():
        judge = judge_settings(model, cassettes)
        answer(ask, {"legibility": None, "heard": None, "model": judge["model"]}, as_json)
