"""The `vss_cassettes` fixture, under which a test replays hosted models and cannot spend."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .cassettes import Cassettes


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--vss-record",
        action="store_true",
        help="let tests that use vss_cassettes call hosted models for the recordings that they lack",
    )


@pytest.fixture
def vss_cassettes(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Cassettes:
    """Send every hosted call of the test, and of its subprocesses, to `cassettes/<test file>/` beside it."""
    from .cassettes import Cassettes
    from .providers import PROVIDERS

    record = request.config.getoption("--vss-record")
    cassettes = Cassettes(request.path.parent / "cassettes" / request.path.stem, record)
    monkeypatch.setenv("VSS_CASSETTES", str(cassettes.directory))
    monkeypatch.setenv("VSS_RECORD", "1" if record else "0")
    if not record:
        for provider in PROVIDERS.values():
            monkeypatch.delenv(provider.key_variable, raising=False)
    return cassettes
