from random import Random

import httpx
import pytest

from tests.support.servers import ThreadServer


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ThreadServer(tmp_path_factory.mktemp("web") / "tables.db", Random(0).randint) as running:
        yield running


@pytest.fixture
def client(server):
    # The server speaks plain HTTP, and loading the certificates would take longer than most tests do.
    with httpx.Client(base_url=server.url, timeout=30, verify=False) as connected:
        yield connected
