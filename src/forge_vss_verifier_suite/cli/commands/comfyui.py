"""`vss comfyui`."""

import sys
from pathlib import Path

import click

from ...report.text import printable
from ..options import wrong_usage


@click.group("comfyui")
def command() -> None:
    """Use the verifiers inside ComfyUI."""


@command.command("install")
@click.argument("folder", type=click.Path(path_type=Path))
def install(folder: Path) -> None:
    """Put the nodes and their example workflows into the ComfyUI in FOLDER."""
    from ...integrations.comfyui import pack

    with wrong_usage():
        written = pack.install(folder)
    click.echo(printable(f"Wrote {written}. Restart ComfyUI, and search its nodes for VSS."))
    click.echo(printable(f"ComfyUI's Python must have this package, as {sys.executable} does."))
