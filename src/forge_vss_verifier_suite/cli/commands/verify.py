"""`vss verify`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..options import (
    EXIT_STATUS,
    echo_json,
    echo_reading,
    json_option,
    request_options,
    require_drawable,
    verifier_options,
    wrong_usage,
)

if TYPE_CHECKING:
    from ...domain.request import Request


@click.command("verify")
@click.argument("image", type=click.Path(readable=False, path_type=Path))
@request_options
@click.option(
    "--annotate",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the evidence into this image file.",
)
@verifier_options
@json_option
def command(
    image: Path,
    request: Request,
    annotate: Path | None,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Verify one picture's counts, relations, perspective and shadows."""
    from ...suite.verifier import Verifier

    if annotate:
        require_drawable(annotate, image)
    with wrong_usage():
        verifier = Verifier(**settings)
        if verifier.ladder is None and "cassettes" in settings:
            raise ValueError("--cassettes needs --backend hosted or hybrid")
    echo_reading(request, to_stderr=as_json)
    result = verifier.run(image, request)
    if as_json:
        echo_json(result)
    else:
        from ...report.terminal import print_result

        print_result(result)
    if annotate and result["image"]:
        from ...report.overlay import annotate as draw

        annotate.parent.mkdir(parents=True, exist_ok=True)
        draw(image, result).save(annotate)
    raise SystemExit(EXIT_STATUS[result["verdict"]])
