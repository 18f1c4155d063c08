"""`vss verify`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from ..report.text import printable
from .options import (
    EXIT_STATUS,
    claim_options,
    echo_json,
    json_option,
    only_option,
    verifier_options,
    wrong_usage,
)

if TYPE_CHECKING:
    from ..domain.assertions import Claims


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
    from ..suite.verifier import Verifier

    if annotate:
        _require_drawable(annotate, image)
    with wrong_usage():
        if prompt is not None:
            claims = _claims_in(prompt, to_stderr=as_json) + claims
        assertions = ledger and _ledger_in(ledger)
        result = Verifier(**settings).run_verifier_suite(image, assertions, verifiers, timeout, also=claims)
    if as_json:
        echo_json(result)
    else:
        from ..report.terminal import print_result

        print_result(result)
    if annotate and result["image"]:
        from ..report.overlay import annotate as draw

        annotate.parent.mkdir(parents=True, exist_ok=True)
        draw(image, result).save(annotate)
    raise SystemExit(EXIT_STATUS[result["verdict"]])


def _require_drawable(path: Path, image: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise click.BadParameter("name a .png, .jpg or .webp file", param_hint="--annotate")
    if path.exists() and image.exists() and path.samefile(image):
        raise click.BadParameter("that would overwrite the picture", param_hint="--annotate")


def _claims_in(prompt: str, *, to_stderr: bool) -> Claims:
    from ..prompts import read_prompt

    reading = read_prompt(prompt)
    click.echo(printable(f"Understood: {'; '.join(reading.understood) or 'nothing'}"), err=to_stderr)
    if reading.not_checked:
        click.echo(printable(f"Not checked: {'; '.join(reading.not_checked)}"), err=to_stderr)
    return reading.claims


def _ledger_in(file: BinaryIO) -> object:
    """What is not a JSON value goes on as text, to be refused with a receipt like any other bad ledger."""
    try:
        value = json.load(file)
    except (ValueError, RecursionError) as error:
        click.echo(printable(f"{file.name} is not JSON: {error}"), err=True)
        value = None
    return "not a ledger" if value is None else value
