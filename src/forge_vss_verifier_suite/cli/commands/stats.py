"""`vss stats`: telemetry from the receipts."""

from datetime import datetime

import click

from ..options import echo_json, json_option


@click.command()
@click.option(
    "--since", type=click.DateTime(), metavar="DATE", help="Only calls from this local date or time on."
)
@click.option("--session", metavar="ID", help="Only the calls of one session, as its receipts name it.")
@json_option
def command(since: datetime | None, session: str | None, as_json: bool) -> None:
    """Sum up past calls: verdicts, latency, the commonest violations."""
    from ...audit.stats import stats
    from ...audit.store import SQLiteStore

    figures = stats(SQLiteStore().links(), since=since, session=session)
    if as_json:
        echo_json(figures)
    else:
        from ...report.tables import print_stats

        print_stats(figures)
