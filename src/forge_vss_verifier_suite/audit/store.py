"""Where receipts are kept."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

import platformdirs

from ..settings import Settings
from .receipt import FORMAT_VERSION, ID_PREFIX, Json, Link, Receipt, ReceiptError, new_link

BUSY_TIMEOUT_S = 60
PAGE_ROWS = 200
_LEAST_RECEIPT_BYTES = 200

_SCHEMA = (
    # AUTOINCREMENT makes SQLite remember the highest number, which shows when the last rows are gone.
    "CREATE TABLE receipts"
    " (sequence INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, body TEXT NOT NULL)",
    *(
        f"CREATE TRIGGER no_{action.lower()} BEFORE {action} ON receipts"
        " BEGIN SELECT RAISE(ABORT, 'receipts are append-only'); END"
        for action in ("UPDATE", "DELETE")
    ),
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_LINKS = "SELECT sequence, id, body FROM receipts"
_ISSUED = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'receipts'"

# A child that inherits an open connection believes for ever that its parent's locks are held. So a
# connection lasts for one operation, and a fork waits for that to end.
_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class ReceiptStore(Protocol):
    def append(self, call: str, session: str, assertions: Json, result: Json) -> str:
        """Keep a receipt and return its id, or raise."""

    def get(self, id: str) -> Receipt | None: ...


class MemoryStore:
    """A chain that ends with the process, for tests and training loops."""

    def __init__(self) -> None:
        self._links: dict[str, Link] = {}

    def append(self, call: str, session: str, assertions: Json, result: Json) -> str:
        with _lock:
            previous = next(reversed(self._links), None)
            link = new_link(len(self._links) + 1, previous, call, session, assertions, result)
            self._links[link.id] = link
        return link.id

    def get(self, id: str) -> Receipt | None:
        return self._links[id].receipt() if id in self._links else None

    def links(self) -> Iterator[Link]:
        with _lock:
            return iter(list(self._links.values()))

    def __iter__(self) -> Iterator[Receipt]:
        return (link.receipt() for link in self.links())


class SQLiteStore:
    """One file that any number of threads and processes append to. A returned id is on disk.

    `path` defaults to `receipts.sqlite` in `VSS_HOME`. The file is created by the first append.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        home = Settings.from_environment().home or platformdirs.user_data_dir("vss", appauthor=False)
        self.path = Path(path or Path(home, "receipts.sqlite")).expanduser().absolute()

    def append(self, call: str, session: str, assertions: Json, result: Json) -> str:
        with self._connection("receipt_unwritten", "write to") as db:
            db.execute("BEGIN IMMEDIATE")
            if not _has_schema(db):
                for statement in _SCHEMA:
                    db.execute(statement)
            (issued,) = db.execute(_ISSUED).fetchone()
            (previous,) = db.execute("SELECT (SELECT id FROM receipts ORDER BY sequence DESC)").fetchone()
            link = new_link(issued + 1, previous, call, session, assertions, result)
            db.execute("INSERT INTO receipts VALUES (?, ?, ?)", link)
            db.execute("COMMIT")
        return link.id

    def get(self, id: str) -> Receipt | None:
        rows = self._select(f"{_LINKS} WHERE id = ?", id)
        return Link(*rows[0]).receipt() if rows else None

    def starting_with(self, prefix: str, limit: int = 2) -> list[Receipt]:
        """Receipts whose id, or its hash alone, starts with `prefix`."""
        start = ID_PREFIX + prefix.strip().lower().removeprefix(ID_PREFIX)
        rows = self._select(f"{_LINKS} WHERE id >= ? AND id < ? LIMIT ?", start, start + "g", limit)
        return [Link(*row).receipt() for row in rows]

    def issued(self) -> int:
        """How many receipts were ever appended."""
        return next((count for (count,) in self._select(_ISSUED)), 0)

    def links(self, *, newest_first: bool = False) -> Iterator[Link]:
        """Read a page at a time, so that a slow reader never holds up a writer."""
        beyond, order, last = ("<", "DESC", float("inf")) if newest_first else (">", "ASC", float("-inf"))
        query = f"{_LINKS} WHERE sequence {beyond} ? ORDER BY sequence {order} LIMIT {PAGE_ROWS}"
        while rows := self._select(query, last):
            yield from map(Link._make, rows)
            last = rows[-1][0]

    def __iter__(self) -> Iterator[Receipt]:
        return (link.receipt() for link in self.links())

    def salvage(self) -> Iterator[Receipt | ReceiptError]:
        """Every receipt that can be read, oldest first, with an error in the place of what cannot."""
        last, links = 0, self.links()
        while True:
            try:
                link = next(links, None)
            except ReceiptError as error:
                yield error
                links = self._one_by_one(last + 1)
                continue
            if link is None:
                return
            last = link.sequence
            try:
                yield link.receipt()
            except ReceiptError as error:
                yield error

    def _one_by_one(self, first: int) -> Iterator[Link]:
        """A damaged page of the file fails any query that crosses it, and none that goes straight past."""
        for sequence in range(first, self.path.stat().st_size // _LEAST_RECEIPT_BYTES):
            with suppress(ReceiptError):
                if rows := self._select(f"{_LINKS} WHERE sequence = ?", sequence):
                    yield Link(*rows[0])
                elif not self._select(f"{_LINKS} WHERE sequence > ? LIMIT 1", sequence):
                    return

    def _select(self, query: str, *parameters: object) -> list[Any]:
        if not self.path.exists():
            return []
        with self._connection("receipts_unreadable", "read") as db:
            db.execute(
                "PRAGMA writable_schema = ON"
            )  # Without it, a file that was cut short is refused whole.
            return db.execute(query, parameters).fetchall() if _has_schema(db) else []

    @contextmanager
    def _connection(self, reason: str, action: str) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with (
                _lock,
                closing(sqlite3.connect(self.path, timeout=BUSY_TIMEOUT_S, isolation_level=None)) as db,
            ):
                db.text_factory = lambda text: text.decode(errors="replace")  # A damaged row still reads.
                yield db
        except (OSError, sqlite3.Error) as error:
            advice = "Repair that, or set VSS_HOME to another folder."
            raise ReceiptError(reason, f"Cannot {action} {self.path}: {error}. {advice}") from error


def _has_schema(db: sqlite3.Connection) -> bool:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise sqlite3.DatabaseError(f"it has format {version}, which needs a newer vss")
    return bool(version)
