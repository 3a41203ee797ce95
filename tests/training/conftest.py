import pytest

from tests.training.toy import write_tiny_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("encoder"))
