"""Text from users and models, made safe to show."""

import unicodedata

_ACTIVE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_REORDERING = frozenset(map(chr, (*range(0x202A, 0x202F), *range(0x2066, 0x206A))))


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
