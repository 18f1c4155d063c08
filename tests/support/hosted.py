"""Fixtures for tests of the hosted models."""

import numpy as np
import pytest

from forge_vss_verifier_suite import Verifier
from forge_vss_verifier_suite.audit.store import MemoryStore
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


def hosted(ladder="compatible:m", *, backend="hosted", **settings):
    return Verifier(backend=backend, ladder=ladder, receipts=MemoryStore(), **settings)


def picture(width=1000, height=1000):
    """No lines and no shadows, so that every finding comes from the scripted model."""
    sky = np.linspace((60, 110, 190), (150, 190, 230), height).astype(np.uint8)
    return np.repeat(sky[:, None], width, axis=1)


def thing(label, box, **more):
    return {"label": label, "bbox_2d": list(box), **more}


def scattered(label, count, **more):
    """Separate boxes at uneven steps."""
    corners = [(30 + 95 * (k % 10) + k * k % 7, 40 + 100 * (k // 10) + k * k * 5 % 23) for k in range(count)]
    return [thing(label, (x, y, x + 60, y + 50), **more) for x, y in corners]
