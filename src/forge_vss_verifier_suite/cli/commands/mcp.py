"""`vss mcp`."""

from importlib.util import find_spec
from typing import Any

import click

from ..options import verifier_options, wrong_usage


@click.command("mcp")
@verifier_options
def command(settings: dict[str, Any]) -> None:
    """Serve the verifiers to an agent, by the Model Context Protocol over stdio."""
    if find_spec("mcp") is None:
        raise click.UsageError("this needs the mcp extra: pip install 'forge-vss-verifier-suite[mcp]'")
    from ...integrations.mcp_server import create_server
    from ...suite.verifier import Verifier

    with wrong_usage():
        verifier = Verifier(**settings)
    create_server(verifier).run("stdio")
