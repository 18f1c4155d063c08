"""`vss schema`."""

import click

from .options import echo_json


@click.command("schema")
@click.argument("shape", type=click.Choice(["result", "suite", "verifier", "ledger"]), default="result")
def command(shape: str) -> None:
    """Print the JSON Schema of any result, of one kind of result, or of a ledger."""
    from pydantic import TypeAdapter

    from ..domain.ledger import Ledger
    from ..domain.results import Result, SuiteResult, VerifierResult

    shapes = {"result": Result, "suite": SuiteResult, "verifier": VerifierResult, "ledger": Ledger}
    schema = TypeAdapter(shapes[shape]).json_schema()
    echo_json({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema})
