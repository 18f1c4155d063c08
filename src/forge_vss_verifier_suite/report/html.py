"""What our self-contained pages share. Every value that reaches a template is escaped."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from .text import plural, printable, words

GENERATOR = '<meta name="generator" content="vss">'


def render(template: str, **values: Any) -> Iterator[str]:
    return _environment().get_template(template).generate(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"generator": Markup(GENERATOR), "inlined": _inlined, "sha256": _sha256}
    environment.filters |= {"plural": plural, "words": words, "number": "{:,}".format}
    return environment


def _inlined(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text("utf-8"))


def _sha256(script: str) -> str:
    """As a content security policy names the one script that may run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
