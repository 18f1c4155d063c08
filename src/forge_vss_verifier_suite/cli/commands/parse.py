"""`vss parse`, and the display of a prompt's reading that `vss verify --prompt` shares."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from ...report.text import printable
from ..options import echo_json, wrong_usage

if TYPE_CHECKING:
    from ...prompts import Reading

_MAX_LISTED = 300


def echo_reading(reading: Reading, *, to_stderr: bool) -> None:
    understood = "; ".join(reading.understood) or "nothing, so no picture can pass by this prompt"
    click.echo(printable(f"Understood: {understood}"), err=to_stderr)
    if rest := "; ".join(reading.not_checked):
        shown = rest if len(rest) <= _MAX_LISTED else rest[:_MAX_LISTED] + "..."
        click.echo(printable(f"Not checked: {shown}"), err=to_stderr)


@click.command("parse")
@click.argument("text")
@click.option("--hosted", is_flag=True, help="Send the prompt to the models of VSS_MODELS to be parsed.")
@click.option("--models", metavar="PROVIDER:MODEL,...", help="Send it to these models, in turn.")
def command(text: str, hosted: bool, models: str | None) -> None:
    """Print the VSS-1 ledger of a prompt. Put the prompt in quotes."""
    from ...prompts import read_prompt

    with wrong_usage():
        ladder = None
        if hosted or models is not None:
            from ...judge.ladder import Ladder

            ladder = Ladder.configured(models, text_only=True)
        reading = read_prompt(text, ladder=ladder)
    echo_json(reading.ledger)
    # A terminal gets the reading too. A pipe gets the ledger alone, also with 2>&1.
    if sys.stderr.isatty():
        echo_reading(reading, to_stderr=True)
