import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import FLAGS, HOST, WIDE, Person
from tests.support.servers import ThreadServer, free_port

# The headless shell is the same browser without its toolbars, which take half a second to draw for each person.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


# Playwright keeps an event loop running, so it must stop before other tests run. `__init__.py` makes this a package.
@pytest.fixture(scope="package")
def browser():
    found = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not found:
        pytest.skip("Browser tests need Chromium on PATH. On Debian: apt-get install chromium-headless-shell")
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
