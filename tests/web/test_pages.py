import html
import re
from xml.etree import ElementTree

import httpx
import pytest

from tableside.engine.sheets import Sheet, Track
from tableside.games import registry
from tableside.web.hosting import addresses
from tableside.web.templating import fragment
from tableside.web.transcripts import attachment
from tableside.web.zone_map import lay_out
from tests.support.pages import OpenPage
from tests.support.servers import Caller, ThreadServer
from tests.support.table import GameTable, in_memory

MARKUP = "<i onclick='x'>\""
GAMES = ["2d6", "fellowship", "moonlands"]


@pytest.mark.parametrize("game", GAMES)
def test_every_action_has_a_form_and_a_way_to_it(client, game):
    gm = Caller.found(client, game, example=True)
    source = "".join(
        path.read_text()
        for path in registry.folder(registry.game(game)).parents[1].rglob("*")
        if path.suffix in (".py", ".html", ".js")
    )
    ways = "".join(re.findall(r'(?:offer|button|does|edits)\([^()]*|data-(?:action|send)="\w+"|command\("\w+"', source))
    # The server sends some actions on the page's behalf.
    ways += "".join(re.findall(r"self\._?submit\(.*", source))
    for action in gm.view()["actions"]:
        id = action["id"]
        assert action["group"] or f'"{id}"' in ways, id
        if id != "answer":
            assert "<form" in gm.page("/form", "POST", json={"action": id}).text, id


@pytest.mark.parametrize(
    ("game", "entry"),
    [("2d6", "[[enemies]]"), ("fellowship", "[[enemies]]\nstats = ['a']"), ("moonlands", "[[foes]]\nenergy = 1")],
)
def test_what_people_and_packs_write_stays_text(client, game, entry):
    gm = Caller.found(client, game, example=True)
    gm.do(
        "add_pack",
        text=f"game = '{game}'\nname = '''{MARKUP}'''\n{entry}\nname = '''{MARKUP}'''\ntext = '''{MARKUP}'''",
    )
    gm.do("add_enemy", enemy=MARKUP), gm.do("scene", title=MARKUP), gm.do("rename_table", name=MARKUP)
    gm.do("rules_notes", text=MARKUP), gm.do("rename_seat", name=MARKUP), gm.do("post", text=MARKUP)
    foe = gm.view()["sheets"][-1]["id"]
    pages = [
        gm.page(page)
        for page in (
            "",
            "/rules",
            "/screen",
            "/settings",
            "/search?q=onclick",
            f"/sheet/{foe}",
            "/people",
            f"/person?name={foe}",
            "/story?format=html",
            f"/copy?character={foe}&format=text",
        )
    ]
    for page in [*pages, gm.page("/form", "POST", json={"action": "remove"})]:
        assert ("<i onclick" in page.text, "&lt;i onclick" in page.text) == (False, True), page.url


def test_the_rules_page_shows_how_this_table_plays_but_not_its_own_foes(client):
    gm = Caller.found(client)
    gm.do("house_rules", ties_hit=True), gm.do("rules_notes", text="No *horses*.")
    gm.do("add_pack", text='game = "2d6"\nname = "Mine"\n[[enemies]]\nname = "Grue"\n[[gear]]\nname = "Pike"')
    page = gm.join("Ann").page("/rules").text
    assert all(
        words in page for words in ("At this table, instead: Ties hit: yes", "No <em>horses</em>", "Pike", ">Ruling<")
    )
    assert (
        "Grue" in page,
        "Grue" in gm.page("/rules").text,
        "instead" in client.get("/rules/2d6").text.split("Ties hit")[0][-40:],
    ) == (False, True, False)


def test_a_feed_lists_what_waits_on_its_seat_and_opens_nothing_else(client):
    gm = Caller.found(client, example=True)
    seats = gm.take("s2"), gm.take("s3")
    feeds = [html.unescape(re.search(r'value="([^"]*/feed[^"]*)"', seat.page("/settings").text)[1]) for seat in seats]
    titles = [
        [one.text for one in ElementTree.fromstring(client.get(feed).text).iterfind("{*}entry/{*}title")]
        for feed in feeds
    ]
    assert titles == [[], ["Waiting on you: Wren’s turn"]]
    assert Caller(client, gm.table, feeds[1].partition("=")[2]).get().status_code == 401
    gm.take("s3")
    assert client.get(feeds[1]).status_code == 401


def test_on_a_home_network_the_invitation_uses_an_address_that_phones_can_reach(tmp_path, monkeypatch):
    monkeypatch.setattr(addresses, "network_addresses", lambda version: ["laptop.test"])
    # Only the setting says 0.0.0.0: this server still listens on loopback.
    with ThreadServer(tmp_path / "t.db", host="0.0.0.0") as server, httpx.Client(base_url=server.url) as client:
        gm = Caller.found(client)
        assert f"http://laptop.test:{server.settings.port}/t/{gm.table}/join#{gm.invite}" in gm.page().text


@pytest.mark.parametrize("name", ["The broken bridge", "The duelling ring", "The glowing cave"])
def test_every_place_has_a_cell_of_its_own_whoever_stands_where(name):
    t = GameTable(in_memory(), "moonlands", example=True)
    t.gm.do("use_map", map=name)

    def cells():
        return [place and place.label for place in lay_out(t.gm.panel("The map").parts[0]).cells]

    before = cells()
    assert sorted(filter(None, before)) == sorted(zone.name for zone in t.world.zones)
    t.gm.do("add_enemy", count=9, zone=t.world.zones[0].name)
    assert cells() == before


def test_a_page_acts_only_as_its_own_seat_and_a_dead_link_hides_no_live_one(client):
    gm = Caller.found(client)
    cookie = {"Cookie": f"seats=s2~replaced.s1~{gm.token}"}
    statuses = [client.get(f"/t/{gm.table}/read", headers=cookie | seat).status_code for seat in ({}, {"X-Seat": "s3"})]
    assert statuses == [200, 401]


def test_a_pack_of_nearly_a_megabyte_gets_through_the_page(client):
    text = 'game = "2d6"\nname = "Big"\n' + '# ""\n' * 195_000
    sent = Caller.found(client).page(
        "/do", "POST", json={"request_id": "a", "action": "add_pack", "args": {"text": text}}
    )
    assert sent.status_code == 200


def test_an_address_that_decodes_to_half_a_character_breaks_no_page(client):
    gm, text = Caller.found(client), "<http://xn--ib9b.com>"
    gm.do("rules_notes", text=text), gm.do("post", text=text)
    for page in gm.page("/rules"), gm.page(), gm.page("/markdown", "POST", json={"text": text}):
        assert ">http://xn--ib9b.com</a>" in page.text


def test_this_and_the_next_are_two_cards_of_the_page(client):
    gm = Caller.found(client)
    zero, one = (gm.do("post", text=text)["seq"] for text in ("Zeroth", "Frist"))
    gm.do("edit_post", seq=one, text="First"), gm.do("edit_post", seq=zero, text="Zeroth!")
    gm.do("post", text="Psst", to=["s1"]), gm.do("post", text="Second"), gm.do("post", text="Third")
    page = gm.page(f"/copy?format=text&first={one}&reach=2").text
    assert re.findall("Zeroth|First|Psst|Second|Third", page) == ["First", "Second"]


def test_every_download_keeps_a_name_in_any_script(client):
    gm = Caller.found(client)
    gm.do("rename_table", name="Волк"), gm.do("add_enemy", enemy="", name="Волк")
    gm.do("add_pack", text='game = "2d6"\nname = "Волк"')
    pack = re.search("/pack/[0-9a-f]+", gm.page("/settings").text)[0]
    sheet = f"/sheet/{gm.view()['sheets'][0]['id']}/file"
    responses = [*map(gm.page, (sheet, pack, "/export", "/story")), gm.get("/transcript", format="text")]
    assert [response.headers["Content-Disposition"] for response in responses] == [
        f"attachment; filename=\"tableside.{ending}\"; filename*=UTF-8''%D0%B2%D0%BE%D0%BB%D0%BA.{ending}"
        for ending in ("json", "toml", "tableside", "md", "txt")
    ]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ('../The "Barrow"; 100%', 'filename="the-barrow-100.md"'),
        ("Zoë\u202e", "filename=\"zoe.md\"; filename*=UTF-8''zo%C3%AB.md"),
        ("🎲", 'filename="tableside.md"'),
        ("狼" * 100, f"filename=\"tableside.md\"; filename*=UTF-8''{'%E7%8B%BC' * 80}.md"),
    ],
)
def test_a_downloads_name_is_safe_on_any_disk(name, parameters):
    assert attachment(name, "md") == {"Content-Disposition": f"attachment; {parameters}"}


@pytest.mark.parametrize("game", GAMES)
def test_every_sheet_and_the_screen_can_be_drawn_for_every_seat(client, game):
    gm = Caller.found(client, game, example=True)
    gm.do("spectators")
    for seat in (gm, gm.take("s2"), Caller(client, gm.table, gm.view()["spectator_token"], "")):
        page = OpenPage(seat)
        for sheet in seat.view()["sheets"]:
            page.digests.pop("sheet_pane")
            assert f'id="sheet-{sheet["id"]}"' in page.refresh(sheet=sheet["id"], actions=True)["regions"]["sheet_pane"]
        assert 'id="company"' in seat.page("/screen").text


def test_the_shared_screen_shows_no_secret_even_from_the_gms_browser(client):
    gm = Caller.found(client, example=True)
    before = gm.page("/screen/live/now").json()["stage"]
    gm.do("roll", expression="1", secret=True, words="Psst"), gm.do("post", text="Psst", to=["s2"])
    gm.do("add_enemy", enemy="Barrow wyrm", visibility="hidden")
    assert (gm.page("/screen/live/now").json()["stage"], "Wren" in before, "Ogre" in before) == (before, True, False)


def test_the_shared_screen_shows_no_roll_from_the_scene_before(client):
    gm = Caller.found(client, example=True)
    assert "Sword" in gm.page("/screen/live/now").json()["stage"]
    gm.do("scene", title="Later")
    assert "Sword" not in gm.page("/screen/live/now").json()["stage"]


def test_the_bookmark_never_goes_back_or_past_the_end(client):
    gm = Caller.found(client, example=True)
    marks = []
    for to in (7, 5, 10_000):
        gm.page(f"/read?to={to}", "POST")
        marks.append(gm.page("/read").json()["read"])
    assert marks == [7, 7, gm.view()["seq"]]


def test_a_mistyped_address_is_explained_without_the_decoders_words(client):
    gm = Caller.found(client)
    page = client.get(f"/t/{gm.table}/copy?reach=x", headers={"Accept": "text/html", "Cookie": f"seats=s1~{gm.token}"})
    assert (page.status_code, "mistyped" in page.text, "Expected" in page.text) == (400, True, False)


@pytest.mark.parametrize(("size", "filled", "is_labelled"), [(6, 0, False), (7, 0, True), (6, 7, True)])
def test_a_track_that_is_drawn_as_a_number_beside_a_face_has_its_label(size, filled, is_labelled):
    html = fragment("faces.html", "vitals", Sheet(vitals=[Track("Harm", filled, size)]))
    assert ('<span class="unit">Harm</span>' in html) == is_labelled
