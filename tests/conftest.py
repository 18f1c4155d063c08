import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test reads the user's keys or settings, or writes to their receipts."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            setting = name.startswith("VSS_") and name not in ("VSS_CACHE", "VSS_WEIGHTS")
            if setting or name.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN")):
                patch.delenv(name)
        patch.setenv("VSS_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def verifier(_own_environment):
    from forge_vss_verifier_suite import Verifier

    return Verifier()


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"
