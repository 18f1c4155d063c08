"""`vss verify`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from ...report.text import printable
from ..options import (
    EXIT_STATUS,
    claim_options,
    echo_json,
    json_option,
    only_option,
    require_drawable,
    verifier_options,
    wrong_usage,
)
from .parse import echo_reading

if TYPE_CHECKING:
    from ...domain.assertions import Claims


@click.command("verify")
@click.argument("image", type=click.Path(readable=False, path_type=Path))
@claim_options
@click.option("--ledger", type=click.File("rb"), help="A VSS-1 ledger to check the picture against.")
@click.option("--prompt", help="Check the claims that can be read from this prompt.")
@only_option
@click.option(
    "--annotate",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the evidence into this image file.",
)
@click.option(
    "--timeout", type=float, default=30, show_default=True, help="Seconds until the answer is HOLD."
)
@verifier_options
@json_option
def command(
    image: Path,
    claims: Claims,
    ledger: BinaryIO | None,
    prompt: str | None,
    verifiers: list[str] | None,
    annotate: Path | None,
    timeout: float,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Verify one picture's counts, relations, perspective and shadows."""
    from ...suite.verifier import Verifier

    if annotate:
        require_drawable(annotate, image)
    with wrong_usage():
        if prompt is not None:
            from ...prompts import read_prompt

            reading = read_prompt(prompt)
            echo_reading(reading, to_stderr=as_json)
            claims = reading.claims + claims
        assertions = ledger and _ledger_in(ledger)
        verifier = Verifier(**settings)
        if verifier.ladder is None and settings.keys() & {"ladder", "cassettes"}:
            raise ValueError("--models and --cassettes need --backend hosted or hybrid")
        result = verifier.run_verifier_suite(image, assertions, verifiers, timeout, also=claims)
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


def _ledger_in(file: BinaryIO) -> object:
    """Broken JSON and null become a stand-in, which is refused with a receipt like any other bad ledger."""
    try:
        value = json.load(file)
    except (ValueError, RecursionError) as error:
        click.echo(printable(f"{file.name} is not JSON: {error}"), err=True)
        value = None
    return "not a ledger" if value is None else value
