"""`vss models`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ...domain.errors import SourceError
from ...report.text import printable
from ..options import EXIT_STATUS, echo_json, json_option, verifier_options, wrong_usage

if TYPE_CHECKING:
    from ...models.weights import Checkpoint, WeightStore


@click.command("models")
@click.argument("names", nargs=-1)
@click.option("--download", is_flag=True, help="Fetch the local weights that are missing or damaged.")
@click.option(
    "--check", is_flag=True, help="Try each configured hosted model on a known picture. This costs money."
)
@verifier_options
@json_option
def command(
    names: tuple[str, ...], download: bool, check: bool, settings: dict[str, Any], as_json: bool
) -> None:
    """Show the local weights, download them, or test the hosted models.

    NAMES chooses local models by the start of their name, such as detr or siglip. The default is all of them.
    """
    if check:
        from ..ladder_check import check_ladder

        with wrong_usage():
            working = check_ladder(settings.get("ladder"), settings.get("cassettes"), as_json=as_json)
        raise SystemExit(0 if working else EXIT_STATUS["ERROR"])

    from ...models.weights import CHECKPOINTS, WeightStore

    store = WeightStore.configured(settings.get("weights"))
    if unknown := [name for name in names if not any(each.is_called(name) for each in CHECKPOINTS)]:
        known = ", ".join(checkpoint.name for checkpoint in CHECKPOINTS)
        raise click.UsageError(f"There is no local model {unknown[0]!r}. They are {known}.")
    chosen = [each for each in CHECKPOINTS if not names or any(map(each.is_called, names))]
    rows = [_row(store, checkpoint, download) for checkpoint in chosen]
    if as_json:
        echo_json(rows)
        return
    for row in rows:
        click.echo(f"{row['model']:<38}{row['status']:<9}{row['megabytes']:>4} MB  {row['purpose']}")
        click.secho(printable(f"  {row['path']}"), dim=True)


def _row(store: WeightStore, checkpoint: Checkpoint, download: bool) -> dict[str, Any]:
    status = "ok"
    for file in checkpoint.sha256:
        try:
            store.checked(checkpoint, file)
        except SourceError as error:
            if download:
                store.download(checkpoint, file, again=error.reason == "weights_damaged")
                store.checked(checkpoint, file)
            else:
                status = error.reason.removeprefix("weights_")
    return {
        "model": checkpoint.repo,
        "status": status,
        "megabytes": checkpoint.megabytes,
        "purpose": checkpoint.purpose,
        "path": str(store.expected_path(checkpoint, "model.safetensors").parent),
    }
