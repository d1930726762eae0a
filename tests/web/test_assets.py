"""The page's own files."""

import json
import mimetypes
import re
import shutil
from urllib.parse import urljoin

import pytest

from tableside.engine.faces import COLOURS, EMBLEMS
from tableside.games import registry
from tableside.tables.commands.catalog import TABLE_ACTIONS
from tableside.web.assets import STATIC, assets, static
from tableside.web.icons import icon

# What Safari 17.2 or Firefox 121 lacks, of the things that a page like ours is tempted by.
TOO_NEW = r"light-dark\(|field-sizing|@starting-style|@property|@scope|anchor-name|oklch\(from|popover|checkVisibility|groupBy"


@pytest.mark.parametrize("file", sorted([*STATIC.glob("*.css"), *STATIC.glob("*.js")]), ids=lambda file: file.name)
def test_nothing_is_used_that_browsers_of_january_2024_lack(file):
    """An older browser skips a line that starts with `@supports`, as it does a comment."""
    assert re.findall(TOO_NEW, re.sub(r"(?m)/\*(?s:.*?)\*/|^@supports .*", "", file.read_text())) == []


def test_every_emblem_colour_and_actions_icon_can_be_drawn():
    actions = [*TABLE_ACTIONS.values(), *(one for game in registry.games() for one in game.actions.values())]
    assert all(icon(name).startswith("<svg") for name in {*EMBLEMS, *(one.icon for one in actions)})
    assert set(re.findall(r"\.c-(\w+) \{", (STATIC / "faces.css").read_text())) == set(COLOURS)


def test_it_can_be_installed_to_a_home_screen(client):
    home = client.get("/")
    address = re.search('rel="manifest" href="(.*?)"', home.text)[1]
    manifest = json.loads(client.get(address).text)
    assert "manifest-src 'self'" in home.headers["content-security-policy"]
    assert (manifest["display"], client.get(manifest["start_url"]).status_code) == ("standalone", 200)
    widths = {int.from_bytes(client.get(urljoin(address, one["src"])).content[16:20]) for one in manifest["icons"]}
    assert widths == {192, 512}


def test_a_browser_may_keep_every_file_that_a_page_names(client):
    addresses = re.findall(r'<(?:link|script)[^>]* (?:href|src)="(.*?)"', client.get("/rules/2d6").text)
    assert len(addresses) > 10
    for address in addresses:
        assert "immutable" in client.get(address).raise_for_status().headers["cache-control"], address


def test_files_refer_to_each_other_only_within_their_own_version():
    assert [name for name, content in assets().files.items() if b"/static/" in content] == []


def test_a_script_has_its_type_whatever_the_system_says(client, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert client.get(static("table.js")).headers["content-type"] == "text/javascript; charset=utf-8"


def test_after_an_upgrade_an_old_address_never_gives_a_new_file(client, monkeypatch, tmp_path, request):
    old = static("table.js")
    upgraded = shutil.copytree(STATIC, tmp_path / "static")
    monkeypatch.setattr("tableside.web.assets.STATIC", upgraded)
    request.addfinalizer(assets.cache_clear)
    (upgraded / "live.js").write_text("// The next release")
    assert client.get(urljoin(old, "live.js")).content == (STATIC / "live.js").read_bytes()

    assets.cache_clear()
    assert static("table.js") != old
    assert client.get(static("live.js")).text == "// The next release"
    missing = client.get(urljoin(old, "live.js"))
    assert missing.status_code == 404
    assert missing.headers["cache-control"] == "no-store"
