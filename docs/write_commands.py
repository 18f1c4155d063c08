"""Write docs/commands.md from the commands' own help: python -m docs.write_commands"""

from collections.abc import Iterator
from pathlib import Path

import click

from forge_vss_verifier_suite.cli.main import main

_HEAD = "# Commands\n\nThis page is the output of `--help`. `python -m docs.write_commands` writes it.\n"


def _sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=100, help_option_names=["-h", "--help"])
    yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from _sections(command.get_command(context, child), child, context)


def reference() -> str:
    return _HEAD + "".join(_sections(main, "vss", None))


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(reference(), encoding="utf-8")
