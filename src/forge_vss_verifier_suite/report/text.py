"""Text from users and models, made safe to show."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_ACTIVE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_REORDERING = frozenset(map(chr, (*range(0x202A, 0x202F), *range(0x2066, 0x206A))))
_PATH_START = r"""(?<![^\s'"(=,])"""
_FOLDERS = re.compile(rf"""{_PATH_START}(?:[A-Za-z]:|~|\\)?[/\\](?:(?!\s)[^/\\'"]{{1,255}}(?<!\s)[/\\])+""")


def printable(value: object) -> str:
    """One line in which control codes, direction overrides and undecodable bytes are spelt out."""
    return "".join(
        ascii(character)[1:-1]
        if character in _REORDERING or unicodedata.category(character) in _ACTIVE_CATEGORIES
        else character
        for character in str(value)
    )


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def words(name: object) -> str:
    """`inside_box` as `inside box`."""
    return str(name).replace("_", " ")


def listed(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def without_folders(text: str, folders: Iterable[str] = ()) -> str:
    """For text that leaves this machine. Paths in `folders` become relative, and others bare names."""
    for folder in sorted(folders, key=len, reverse=True):
        text = re.sub(rf"{_PATH_START}{re.escape(folder)}[/\\]", "", text)
    return _FOLDERS.sub("", text)
