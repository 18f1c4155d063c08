"""Fixtures for tests of the hosted models."""

import pytest

from forge_vss_verifier_suite.judge import ladder, liveness
from tests.support.model_server import ModelServer


@pytest.fixture
def server(monkeypatch):
    """A loopback server in every provider's place, with no key set and no waiting between retries."""
    monkeypatch.setattr(ladder, "BACK_OFF_S", (0.001, 0.001))
    monkeypatch.setattr(liveness, "FIRST_CALL_LEAD_S", 0.0)
    with ModelServer() as running:
        running.configure(monkeypatch)
        yield running
