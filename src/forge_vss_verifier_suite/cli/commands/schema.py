"""`vss schema`."""

from typing import Any

import click

from ..options import echo_json


@click.command("schema")
@click.argument(
    "shape", type=click.Choice(["result", "suite", "verifier", "video", "ledger"]), default="result"
)
def command(shape: str) -> None:
    """Print the JSON Schema of results, or of a ledger."""
    from pydantic import TypeAdapter

    from ...domain.results import Result, SuiteResult, VerifierResult
    from ...domain.video import VideoResult
    from ...vss_ledger_adapter import Ledger

    shapes: dict[str, Any] = {
        "result": Result,
        "suite": SuiteResult,
        "verifier": VerifierResult,
        "video": VideoResult,
        "ledger": Ledger,
    }
    schema = TypeAdapter(shapes[shape]).json_schema()
    echo_json({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema})
