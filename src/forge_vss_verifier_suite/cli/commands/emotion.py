"""`vss emotion`."""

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


@click.command("emotion")
@file_argument
@start_option
@end_option
@click.option("--labels", metavar="A,B,...", help="The emotions to choose from, in place of the usual ten.")
@click.option("--expect", metavar="LABEL", help="FAIL if the judge names another.")
@model_option
@cassette_options
@json_option
def command(
    file: Path,
    start: float,
    end: float | None,
    labels: str | None,
    expect: str | None,
    model: str | None,
    cassettes: Cassettes | None,
    as_json: bool,
) -> None:
    """Ask a vision model which emotion a picture, or a span of a clip, shows."""
    from ... import vision

    choices = vision.DEFAULT_LABELS if labels is None else [label.strip() for label in labels.split(",")]
    if expect is not None and expect.casefold() not in map(str.casefold, choices):
        raise click.BadParameter(f"it is not among {list(choices)}; see --labels", param_hint="--expect")

    def ask() -> tuple[str, str, dict[str, Any]]:
        emotion = vision.judge_emotion(_frames(file, start, end), labels=choices, **judge)
        if emotion is None:
            return "HOLD", "The judge did not name exactly one of the labels.", {}
        if expect is not None and emotion.casefold() != expect.casefold():
            return "FAIL", f"{emotion}, where {expect} was expected", {"emotion": emotion}
        return "PASS", emotion, {"emotion": emotion}

    with wrong_usage():
        judge = judge_settings(model, cassettes)
        answer(ask, {"emotion": None, "model": judge["model"]}, as_json)


def _frames(file: Path, start_s: float, end_s: float | None) -> list[bytes]:
    from ...domain.errors import MediaError
    from ...media.image import load_image
    from ...vision.strips import as_png, frame_strip

    try:
        return frame_strip(file, start_s, end_s, frame_count=3)
    except MediaError as error:
        if error.reason != "video_is_still":
            raise
    return [as_png(load_image(file))]
