"""Options and output that several commands share."""

from __future__ import annotations

import functools
import json
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from ..report.text import printable

if TYPE_CHECKING:
    from ..domain.request import Request

_MAX_LISTED = 300

EXIT_STATUS = {"PASS": 0, "FAIL": 1, "HOLD": 3, "ERROR": 4}

Command = Callable[..., Any]


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


@contextmanager
def wrong_usage() -> Iterator[None]:
    """Report a `ValueError` about an argument as wrong usage."""
    try:
        yield
    except ValueError as error:
        raise click.UsageError(printable(str(error))) from None


def _with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    return functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def _option_once(name: str, **settings: Any) -> Callable[[Command], Command]:
    """Click keeps the last value of a repeated option, which would leave the others unchecked."""

    def only(context: click.Context, parameter: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(values) > 1:
            raise click.BadParameter("give it once")
        return values[0] if values else None

    return click.option(name, multiple=True, callback=only, **settings)


def claim_options(command: Command) -> Command:
    """Passes `claims`."""

    @functools.wraps(command)
    def with_claims(
        count: list[str], relation: list[str], scene: str | None, lights: int | None, **rest: Any
    ) -> Any:
        from ..domain.assertions import Claims

        with wrong_usage():
            claims = Claims.from_text(count, relation, scene, lights)
        return command(claims=claims, **rest)

    return _with_options(
        with_claims,
        click.option("--count", multiple=True, metavar="LABEL=N", help="birds=5, dogs=2+ or cars=2-4."),
        click.option("--relation", multiple=True, metavar="SUBJECT=RELATION_TARGET", help="cat=inside_box."),
        click.option(
            "--scene",
            type=click.Choice(["indoor", "outdoor", "architectural", "portrait"], case_sensitive=False),
            help="Chooses which perspective tests apply.",
        ),
        click.option(
            "--lights", type=int, help="How many lights may cast shadows.  [default: the prompt's, or 1]"
        ),
    )


def request_options(command: Command) -> Command:
    """For a command with the argument `image`: all that can be asked of it, passed as `request`."""

    @functools.wraps(command)
    def with_request(image: Path, embedded: bool, ledger: BinaryIO | None, **rest: Any) -> Any:
        from ..request import make_request

        asked = {key: rest.pop(key) for key in ("claims", "prompt", "strict", "verifiers", "timeout_s")}
        with wrong_usage():
            request = make_request(
                **asked, embedded_in=image if embedded else None, ledger=ledger and _ledger_in(ledger)
            )
        return command(image=image, request=request, **rest)

    return _with_options(
        with_request,
        prompt_option,
        embedded_option,
        strict_option,
        claim_options,
        _option_once("--ledger", type=click.File("rb"), help="A VSS-1 ledger to check the picture against."),
        only_option,
        timeout_option,
    )


def _ledger_in(file: BinaryIO) -> object:
    """Broken JSON and null become a stand-in, which is refused with a receipt like any other bad ledger."""
    try:
        value = json.load(file)
    except (ValueError, RecursionError) as error:
        click.echo(printable(f"{file.name} is not JSON: {error}"), err=True)
        value = None
    return "not a ledger" if value is None else value


def echo_reading(request: Request, *, to_stderr: bool) -> None:
    """How the request's prompt was read, if it has one."""
    understood = request.understood or ("nothing, so no picture can pass by this prompt",)
    rows = {"Understood": understood, "Advisory": request.advisory, "Not checked": request.not_checked}
    for title, items in rows.items():
        if request.prompted and items:
            line = "; ".join(items)
            shown = line if title == "Understood" else textwrap.shorten(line, _MAX_LISTED, placeholder="...")
            click.echo(printable(f"{title}: {shown}"), err=to_stderr)


def cassette_options(command: Command) -> Command:
    """Passes `cassettes`."""

    @click.option(
        "--cassettes", type=click.Path(file_okay=False), help="Replay hosted replies from this folder."
    )
    @click.option(
        "--record", is_flag=True, help="Call the model where --cassettes has no reply, and keep it."
    )
    @functools.wraps(command)
    def with_cassettes(cassettes: str | None, record: bool, **rest: Any) -> Any:
        if cassettes is None:
            if record:
                raise click.UsageError("--record needs --cassettes")
            return command(cassettes=None, **rest)
        from ..judge.cassettes import Cassettes

        return command(cassettes=Cassettes(cassettes, record=record), **rest)

    return with_cassettes


def verifier_options(command: Command) -> Command:
    """Passes `settings`, the keywords of a `Verifier`."""

    @functools.wraps(command)
    def with_settings(**rest: Any) -> Any:
        keys = ("backend", "ladder", "cassettes", "detector", "weights", "threads", "device")
        settings = {key: rest.pop(key) for key in keys}
        return command(settings={key: value for key, value in settings.items() if value is not None}, **rest)

    return _with_options(
        with_settings,
        click.option(
            "--backend",
            type=click.Choice(["local", "hosted", "hybrid"]),
            help="local needs no key; hosted and hybrid upload the picture.  [default: VSS_BACKEND or local]",
        ),
        click.option(
            "--models", "ladder", metavar="PROVIDER:MODEL,...", help="Hosted models to try in turn."
        ),
        cassette_options,
        click.option("--detector", metavar="NAME", help="A transformers detector, by hub name or folder."),
        click.option(
            "--weights", type=click.Path(file_okay=False), help="Local weights.  [default: VSS_WEIGHTS]"
        ),
        click.option(
            "--threads", type=int, help="Threads a network.  [default: VSS_THREADS or the usable cores]"
        ),
        click.option(
            "--device", metavar="NAME", help="cpu, or a GPU such as cuda.  [default: VSS_DEVICE or cpu]"
        ),
    )


def require_drawable(path: Path, source: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise click.BadParameter("name a .png, .jpg or .webp file", param_hint="--annotate")
    if path.exists() and source.exists() and path.samefile(source):
        raise click.BadParameter("that would overwrite the input", param_hint="--annotate")


prompt_option = _option_once("--prompt", help="Check the claims that can be read from this prompt.")
strict_option = click.option(
    "--strict", is_flag=True, help="Let a prompt's minor details move the verdict too."
)
embedded_option = click.option(
    "--embedded", is_flag=True, help="Check the prompt that the file itself carries."
)
timeout_option = click.option(
    "--timeout",
    "timeout_s",
    type=float,
    default=30,
    show_default=True,
    help="Seconds until the answer is HOLD.",
)
only_option = click.option(
    "--only",
    "verifiers",
    multiple=True,
    type=click.Choice(["count_containment", "perspective_depth", "shadow_light"]),
    callback=lambda ctx, param, names: list(names) or None,
    help="Run this verifier and no other. May be repeated.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as JSON and nothing else."
)
