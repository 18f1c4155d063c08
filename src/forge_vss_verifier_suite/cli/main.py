"""The `vss` command. Subcommands import what they need when they run, so that help is instant."""

import io
import logging
import pkgutil
import sys
from importlib import import_module
from typing import Any, cast

import click

from ..domain.errors import ReportableError
from ..judge.errors import CassetteMiss
from ..report.text import printable
from . import commands
from .options import EXIT_STATUS

_COMMANDS = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return cast(click.Command, import_module(f".{cmd_name}", commands.__name__).command)

    def invoke(self, ctx: click.Context) -> Any:
        # Python and click would both exit with 1, which here means that a picture failed.
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except (ReportableError, CassetteMiss, OSError) as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
        except Exception:
            logging.getLogger(__name__).exception("vss crashed")
        raise SystemExit(EXIT_STATUS["ERROR"])


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="forge-vss-verifier-suite")
def main() -> None:
    """Check generated images and rendered video for structural faults.

    Exit status: 0 PASS, 1 FAIL, 2 wrong usage, 3 HOLD, 4 ERROR.
    """
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # This process is ours, and `media` has a limit of its own.
    # A console that cannot show a file's name must not turn a verdict into a crash.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
