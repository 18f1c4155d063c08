"""How long an append takes, in an empty store and in a full one: python -m benchmarks.receipts"""

import argparse
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from forge_vss_verifier_suite import Claims, MemoryStore, SQLiteStore, Verifier
from forge_vss_verifier_suite.audit.chain import verify_chain
from forge_vss_verifier_suite.audit.receipt import new_link
from forge_vss_verifier_suite.audit.stats import stats

EXAMPLE = Path(__file__).parents[1] / "examples" / "rocket.jpg"
APPENDS = 300


def time_appends(store: SQLiteStore, call: tuple) -> None:
    before, times_ms = store.issued(), []
    for _ in range(APPENDS):
        started = time.perf_counter()
        store.append(*call)
        times_ms.append(1000 * (time.perf_counter() - started))
    median, p95 = statistics.median(times_ms), statistics.quantiles(times_ms, n=20)[-1]
    print(f"append with {before:,} stored: median {median:.2f} ms, 95th percentile {p95:.2f} ms")


def fill(store: SQLiteStore, call: tuple, total: int) -> None:
    """Real links, written in one transaction to save the wait."""
    link = next(store.links(newest_first=True))
    with closing(sqlite3.connect(store.path)) as db, db:
        while link.sequence < total:
            link = new_link(link.sequence + 1, link.id, *call)
            db.execute("INSERT INTO receipts VALUES (?, ?, ?)", link)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stored", type=int, default=100_000)
    stored = parser.parse_args().stored
    claims = Claims.from_arguments({"people": 0})
    call = "suite", "benchmark", claims.to_json(), Verifier(receipts=MemoryStore()).verify(EXAMPLE, claims)
    with tempfile.TemporaryDirectory() as folder:
        store = SQLiteStore(Path(folder, "receipts.sqlite"))
        time_appends(store, call)
        fill(store, call, stored)
        time_appends(store, call)
        print(f"on disk: {store.path.stat().st_size / store.issued() / 1000:.1f} kB a receipt")
        for name, read in (("verify", lambda links: verify_chain(links).receipts), ("stats", stats)):
            started = time.perf_counter()
            read(store.links())
            print(f"{name}: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
