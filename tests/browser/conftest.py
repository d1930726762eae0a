import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import FLAGS, HOST, WIDE, Person
from tests.support.servers import ThreadServer, free_port


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        pytest.skip("Browser tests need Chromium on PATH. On Debian or Ubuntu: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=FLAGS)


@pytest.fixture
def server(tmp_path):
    port = free_port()
    with ThreadServer(tmp_path / "tables.db", port=port, public_url=f"http://{HOST}:{port}") as running:
        yield running


@pytest.fixture
def person(browser, server):
    people = []

    def arrive(size=WIDE, at=server, **options):
        people.append(Person(browser, at, size, **options))
        return people[-1]

    yield arrive
    for one in people:
        one.context.close()
    assert [error for one in people for error in one.errors] == []
