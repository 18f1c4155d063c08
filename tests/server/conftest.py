import pytest

from tests.support.browser import browser  # noqa: F401
from tests.support.serving import serving


@pytest.fixture(scope="session")
def server():
    with serving() as caller:
        yield caller


@pytest.fixture(scope="session")
def real_server():
    with serving({}) as caller:
        yield caller
