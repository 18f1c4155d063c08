"""The `vss` command. Subcommands import what they need when they run, so that help is instant."""

import io
import logging
import os
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, cast

import click

from ..domain.errors import ReportableError
from ..judge.errors import CassetteMiss
from ..report.text import printable
from . import commands
from .options import EXIT_STATUS

_COMMANDS = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))
_BROKEN_PIPE = 141
"""As a shell reports a program whose reader has left."""


def _discard_output() -> None:
    """Python flushes the streams at exit, and changes the exit status if that fails."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())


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
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except (BrokenPipeError, SystemExit) as error:
            if not isinstance(error, BrokenPipeError) and not isinstance(error.__context__, BrokenPipeError):
                raise  # Rich turns a broken pipe into an exit of its own.
            _discard_output()
            ctx.exit(_BROKEN_PIPE)
        except (ReportableError, CassetteMiss, OSError) as error:
            try:
                click.echo(f"Error: {printable(str(error))}", err=True)
            except OSError:
                _discard_output()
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
