"""`vss compare`: whether one run is better than another."""

from pathlib import Path
from typing import Any

import click

from ...report.text import printable
from ..options import echo_json, json_option, wrong_usage

RESULTS = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("a", metavar="A.jsonl", type=RESULTS)
@click.argument("b", metavar="[B.jsonl]", type=RESULTS, required=False)
@click.option("--by", metavar="COLUMN", help="Break down by a manifest's column, or compare its groups.")
@click.option(
    "--baseline", metavar="VALUE", help="Within one file, the group that is A.  [default: the first]"
)
@click.option("--allow-different-models", is_flag=True, help="Compare runs that were not judged alike.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a page with the pairs that changed.",
)
@click.option(
    "--pictures",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where the page finds pictures that have moved. May be repeated.",
)
@json_option
def command(a: Path, b: Path | None, as_json: bool, **options: Any) -> None:
    """Say whether run B is better than run A, from the results of `vss batch` or `vss geneval`.

    Pictures are paired by name, or else by prompt. With one file, --by splits it into the groups to compare.
    The exit status is 0 whichever run is better.
    """
    from ...batch.compare.runs import compare_runs

    with wrong_usage():
        comparison = compare_runs(a, b, **options)
    if as_json:
        echo_json(comparison)
        return
    from ...report.comparison import print_comparison

    print_comparison(comparison)
    if options["html"]:
        click.echo(f"Wrote {printable(options['html'])}")
