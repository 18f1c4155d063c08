"""`vss models --check`: one small, paid request to each model of the ladder."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ..judge.cassettes import Cassettes


def check_ladder(ladder: str | None, cassettes: Cassettes | None = None, *, as_json: bool = False) -> bool:
    """Print each model's trial, and say whether all passed. With nothing configured, raise `ValueError`."""
    from ..judge.ladder import Ladder
    from ..observe.hosted.probe import try_model

    trials = []
    for hosted in Ladder.configured(ladder, cassettes).models:
        trial = try_model(hosted, cassettes)
        trials.append(trial)
        if not as_json:
            mark = click.style("ok    ", fg="green") if trial.ok else click.style("failed", fg="red")
            click.echo(f"{mark} {trial.model} ({trial.latency_ms} ms)\n       {trial.message}")
    if as_json:
        click.echo(json.dumps({"rungs": [asdict(trial) for trial in trials]}, indent=2))
    return all(trial.ok for trial in trials)
