"""`vss serve`."""

import signal
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any

import click

from ..batching import start_engine
from ..options import verifier_options, wrong_usage

_EXTRA = ("fastapi", "uvicorn", "python_multipart", "prometheus_client")


@click.command("serve", context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Where to listen. Anywhere but loopback needs a token.")
@click.option("--port", default=8765, type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option("--token", help="What callers must send as `Authorization: Bearer`.  [default: VSS_TOKEN]")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A name that callers use.")
@click.option("--workers", type=int, help="Pictures in progress at once.  [default: as for a batch]")
@click.option("--queue", default=128, type=click.IntRange(1), help="Requests accepted at once.")
@click.option("--max-body-mb", default=64, type=click.IntRange(1), help="The largest request.")
@click.option("--inpainter", metavar="NAME", default="builtin", help="For repairs, as in `vss repair`.")
@click.option("--max-calls", type=click.IntRange(0), help="A cap on calls to hosted models.")
@verifier_options
def command(
    host: str,
    token: str | None,
    names: list[str],
    max_body_mb: int,
    workers: int | None,
    max_calls: int | None,
    settings: dict[str, Any],
    **rest: Any,
) -> None:
    """Serve the verifiers over HTTP, with a page to try them on."""
    if not all(map(find_spec, _EXTRA)):
        raise click.UsageError("this needs the serve extra: pip install '.[serve]' in the project's folder")
    from ...audit.store import SQLiteStore
    from ...server.access import Access
    from ...server.metrics import Metrics
    from ...server.service import open_service
    from ...settings import Settings

    with ExitStack() as stack:
        with wrong_usage():
            access = Access(host, Settings.from_environment().token if token is None else token, names)
            metrics = Metrics(SQLiteStore())
            engine = start_engine(
                settings=settings | {"receipts": metrics}, workers=workers, max_calls=max_calls
            )
            opened = open_service(engine, metrics, access, max_body_bytes=max_body_mb * 10**6, **rest)
            service = stack.enter_context(opened)
        # Uvicorn raises the signal again once it has stopped, which would make a clean stop look like a kill.
        signal.signal(signal.SIGTERM, service.server.handle_exit)
        click.echo(f"Listening on {service.url}")
        service.run()
