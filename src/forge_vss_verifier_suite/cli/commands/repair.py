"""`vss repair`."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from ...report.text import printable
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
    from PIL import Image

    from ...domain.request import Request
    from ...repair.engine import Plan, Repair

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("repair")
@click.argument("image", type=click.Path(readable=False, path_type=Path))
@click.option(
    "--out", type=_FILE, help="Where the picture goes if it passes. Otherwise no file is left there."
)
@click.option(
    "--plan",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="In place of --out: edit nothing, and write the masks into this folder.",
)
@request_options
@click.option(
    "--inpainter",
    metavar="NAME",
    default="builtin",
    help="builtin, which only removes things, diffusers:MODEL, a1111[:URL], forge[:URL] or openai[:MODEL].",
)
@click.option(
    "--max-retries", type=click.IntRange(1, 3), default=3, show_default=True, help="For each fault."
)
@click.option("--budget", type=float, default=1.0, show_default=True, help="The highest cost J of an edit.")
@click.option("--annotate", type=_FILE, help="Draw before, mask and after into this image file.")
@verifier_options
@json_option
def command(
    image: Path,
    out: Path | None,
    folder: Path | None,
    request: Request,
    inpainter: str,
    max_retries: int,
    budget: float,
    annotate: Path | None,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Edit a copy of a picture that fails until it passes."""
    if (out is None) == (folder is None):
        raise click.UsageError("give --out FILE to repair the picture, or --plan FOLDER for the masks alone")
    from ...domain.errors import ReportableError
    from ...repair.engine import Repairer
    from ...repair.files import same_file
    from ...suite.verifier import Verifier

    if annotate:
        require_drawable(annotate, image)
        if out and same_file(annotate, out):
            raise click.BadParameter("that is the same file as --out", param_hint="--annotate")
    echo_reading(request, to_stderr=as_json)
    try:
        with wrong_usage():
            repairer = Repairer(Verifier(**settings), inpainter, max_retries, budget=budget)
            if folder:
                verdict = _show_plan(repairer.plan(image, request), image, folder, annotate, as_json)
            else:
                verdict = _show_repair(repairer.repair(image, request, out), image, annotate, as_json)
    except ReportableError as error:
        click.echo(printable(error.message), err=True)
        verdict = "ERROR"
    raise SystemExit(EXIT_STATUS[verdict])


def _show_repair(repair: Repair, image: Path, annotate: Path | None, as_json: bool) -> str:
    from ...domain.errors import ReportableError
    from ...domain.repairs import RepairResult
    from ...media.image import load_image
    from ...report.repair import draw_repair, print_repair

    if as_json:
        echo_json(repair)
    else:
        print_repair(cast(RepairResult, repair))
    if annotate and repair["before"]["image"]:
        mask, after = repair.last_edit or (None, None)
        try:
            _save(draw_repair(load_image(image), mask, after, repair["verdict"] == "PASS"), annotate)
        except ReportableError as error:  # The status still has to say whether --out exists.
            click.echo(printable(error.message), err=True)
    return str(repair["verdict"])


def _show_plan(plan: Plan, image: Path, folder: Path, annotate: Path | None, as_json: bool) -> str:
    from PIL import Image

    from ...media.image import load_image
    from ...repair.steps import holes
    from ...report.repair import draw_repair
    from ...report.terminal import print_result

    steps = []
    for number, step in enumerate(plan.steps, start=1):
        path = folder / f"{image.stem}.mask{number}.png"
        _save(Image.fromarray(step.mask).convert("L"), path)
        steps.append(step.to_json() | {"mask": str(path)})
    if as_json:
        echo_json({"format_version": 1, "steps": steps, "before": plan.result})
    else:
        print_result(plan.result)
        for each in steps:
            click.echo(
                printable(f'{each["mask"]}: {each["action"]} {each["entity"]}; paint "{each["prompt"]}"')
            )
    if annotate and plan.result["image"]:
        mask = holes(plan.steps) if steps else None
        _save(draw_repair(load_image(image), mask, None, False), annotate)
    return plan.result["verdict"]


def _save(picture: Image.Image, path: Path) -> None:
    from ...repair.files import FORMATS, deliver

    file = io.BytesIO()
    picture.save(file, FORMATS[path.suffix.lower()], quality=90)
    deliver(file.getvalue(), path)
