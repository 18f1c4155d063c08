"""What the commands that call the frame judge share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from ..report.text import printable
from ..settings import Settings
from .options import EXIT_STATUS, echo_json

if TYPE_CHECKING:
    from ..judge.cassettes import Cassettes

file_argument = click.argument("file", type=click.Path(readable=False, path_type=Path))
model_option = click.option(
    "--model",
    metavar="[PROVIDER:]MODEL",
    help="The judge.  [default: the first of VSS_MODELS, or Claude Haiku 4.5]",
)
start_option = click.option("--start", type=click.FloatRange(0), default=0.0, help="Seconds into the clip.")
end_option = click.option("--end", type=click.FloatRange(0), help="Seconds into the clip.")


def judge_settings(
    model: str | None, cassettes: Cassettes | None, ladder: str | None = None
) -> dict[str, Any]:
    """The `model` and `judge` keywords. A judge that cannot be called is wrong usage, never a skip."""
    from ..judge.seam import DEFAULT_MODEL, cassette_judge, missing_setup

    model = (
        model or (ladder or Settings.from_environment().models or "").split(",")[0].strip() or DEFAULT_MODEL
    )
    missing = missing_setup(model)
    if missing and (cassettes is None or cassettes.record):
        raise ValueError(f"{missing} To use another provider, pass --model PROVIDER:MODEL.")
    return {"model": model, "judge": cassettes and cassette_judge(cassettes)}


def answer(
    ask: Callable[[], tuple[str, str, dict[str, Any]]], blank: dict[str, Any], as_json: bool
) -> NoReturn:
    """Print the verdict, message and fields that `ask` gives, over those of `blank`, and exit."""
    from ..domain.errors import MediaError
    from ..judge.errors import VisionJudgeError

    try:
        verdict, message, fields = ask()
    except VisionJudgeError as error:
        verdict, message, fields = "HOLD", f"The judge failed: {error}", {"reason": "judge_failed"}
    except MediaError as error:
        verdict, message, fields = "ERROR", error.message, {"reason": error.reason}
    if as_json:
        echo_json({"format_version": 1, "verdict": verdict, "message": message, **blank, **fields})
    else:
        click.echo(f"{verdict}  {printable(message)}")
    raise SystemExit(EXIT_STATUS[verdict])
