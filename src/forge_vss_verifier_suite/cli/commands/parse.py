"""`vss parse`: a prompt as a ledger."""

from __future__ import annotations

import sys

import click

from ..options import echo_json, echo_reading, wrong_usage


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
        echo_reading(reading.request, to_stderr=True)
