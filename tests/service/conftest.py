import pytest
from fastapi.testclient import TestClient

from benchmarks.serving import serving
from biisca.service.app import create_app
from biisca.service.settings import Access, Limits


@pytest.fixture(scope="session")
def service():
    """The real command, in its own process."""
    with serving("--model", "fast") as running:
        yield running


@pytest.fixture
def client_with(detector):
    """Makes a client of the application in this process, with other limits or access than the defaults."""

    def make(access=None, detector=detector, **limits):
        return TestClient(create_app(detector, access or Access(), Limits(**limits)), base_url="http://127.0.0.1:8000")

    return make


@pytest.fixture
def client(client_with):
    with client_with() as default:
        yield default
