"""`vss receipts`: list, show, verify and export the receipts of past calls."""

from __future__ import annotations

import json
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from ...report.text import plural, printable
from ..options import EXIT_STATUS, echo_json, json_option

if TYPE_CHECKING:
    from ...audit.store import SQLiteStore


@click.group()
def command() -> None:
    """List, show, verify and export the receipts of past calls.

    They are kept in receipts.sqlite, in the folder that VSS_HOME names.
    """


def _store() -> SQLiteStore:
    from ...audit.store import SQLiteStore

    return SQLiteStore()


@command.command("list")
@click.option("--limit", "-n", type=click.IntRange(min=1), default=20, show_default=True, help="How many.")
@json_option
def list_(limit: int, as_json: bool) -> None:
    """Show the latest receipts, newest first."""
    store = _store()
    receipts = [link.receipt() for link in islice(store.links(newest_first=True), limit)]
    if as_json:
        echo_json(receipts)
    elif receipts:
        from ...report.tables import print_receipts

        print_receipts(receipts)
    else:
        click.echo(f"No receipts in {store.path} yet.")


@command.command()
@click.argument("receipt_id", metavar="ID")
@json_option
def show(receipt_id: str, as_json: bool) -> None:
    """Print one receipt, always as JSON. The first characters of its hash will do for ID."""
    store = _store()
    found = store.starting_with(receipt_id)
    if len(found) != 1:
        trouble = "More than one receipt" if found else "No receipt"
        raise click.UsageError(f"{trouble} in {store.path} starts with {receipt_id!r}.")
    echo_json(found[0])


@command.command()
@click.argument("export", required=False, type=click.File(encoding="utf-8-sig", errors="replace"))
@click.option("--expect", metavar="ID", help="A whole id, noted earlier, that the chain must still hold.")
@json_option
def verify(export: TextIO | None, expect: str | None, as_json: bool) -> None:
    """Check that no receipt was altered or removed, in the store or in an EXPORT file.

    Exits with 1 if the chain is broken.
    """
    from ...audit.chain import exported_links, verify_chain

    if export:
        report = verify_chain(exported_links(export), expect=expect)
    else:
        report = verify_chain(_store().links(), issued=_store().issued(), expect=expect)
    if as_json:
        echo_json({"valid": report.valid, **vars(report)})
    elif not report.valid:
        click.secho("The chain is broken.", fg="red", bold=True)
        click.echo("\n".join(report.problems))
    elif report.receipts:
        click.echo(f"The chain of {plural(report.receipts, 'receipt')} is valid. It ends in\n{report.head}")
    else:
        click.echo(f"There are no receipts to verify in {export.name if export else _store().path}.")
    raise SystemExit(EXIT_STATUS["PASS" if report.valid else "FAIL"])


@command.command()
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="A new file. Default: stdout.")
def export(out: Path | None) -> None:
    """Write every receipt as JSON Lines, oldest first.

    From a damaged store it writes all that can be read, and exits with 4.
    """
    try:
        file = click.open_file(out or "-", "x" if out else "w", encoding="utf-8")
    except OSError as error:
        raise click.BadParameter(f"cannot create {out}: {error.strerror}", param_hint="--out") from None
    lost = False
    with file:
        for receipt in _store().salvage():
            if isinstance(receipt, dict):
                file.write(json.dumps(receipt) + "\n")
            else:
                lost = True
                click.echo(printable(f"Left out: {receipt}"), err=True)
    raise SystemExit(EXIT_STATUS["ERROR" if lost else "PASS"])
