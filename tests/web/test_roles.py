"""Every route and every action against every role. Both lists come from the program, so a new one cannot be missed."""

import pytest

from tableside.games import registry
from tableside.tables.commands.catalog import TABLE_ACTIONS
from tableside.web.app import create_app
from tests.support.pictures import picture
from tests.support.servers import PAGE, Caller, signed_in
from tests.support.services import Device

ROLES = ("gm", "player", "other", "spectator", "elsewhere", "nobody")
SEATED, WATCHING, ANYONE = ROLES[:3], ROLES[:4], ROLES
POST = {"action": "post", "args": {"text": "x"}}
NOTE = {"params": {"name": "Salt.md"}, "content": "It is white."}
MAKES_A_CODE = "the request id that makes a code"
SITES = ("/api/v1/tables/{id}", "/t/{id}")
# Each route of a table: who gets in, and what to send.
ROUTES = {
    "GET /api/v1/tables/{id}": (WATCHING, {}),
    **{f"GET {site}/catch-up": (WATCHING, {}) for site in SITES},
    "GET /api/v1/tables/{id}/log": (WATCHING, {}),
    "GET /api/v1/tables/{id}/search": (WATCHING, {"params": {"q": "x"}}),
    "GET /api/v1/tables/{id}/events": (WATCHING, {}),
    "GET /api/v1/tables/{id}/transcript": (WATCHING, {}),
    "POST /api/v1/tables/{id}/preview": (SEATED, {"json": POST}),
    "POST /api/v1/tables/{id}/commands": (SEATED, {"json": POST | {"request_id": "a"}}),
    "POST /api/v1/tables/{id}/seats": ((), {"json": {"invite": "wrong", "name": "Eve"}}),
    **{f"GET /t/{{id}}{page}": (WATCHING, {}) for page in ("", "/settings", "/lore", "/contents", "/search", "/copy", "/rules", "/help", "/help/rules", "/story", "/odds", "/read", "/screen", "/screen/live/{mode}", "/changes/{mode}", "/sheet/{character}", "/at/{seq}")},
    **{f"GET /t/{{id}}/{page}": (ANYONE, {}) for page in ("join", "enter", "email", "unsubscribe")},
    **{f"GET {site}/{page}": (WATCHING, {}) for site in SITES for page in ("pages", "pages/{page}", "images/{image}", "people")},
    "GET /api/v1/tables/{id}/people/{person}": (WATCHING, {}),
    "GET /t/{id}/people/names": (WATCHING, {}),
    "GET /t/{id}/person": (WATCHING, {"params": {"name": "Nobody"}}),
    **{f"GET {site}/{page}": (("gm",), {}) for site in SITES for page in ("prepared", "prepared/{scene}/forecast")},
    **{f"POST {site}/images": (SEATED, {"content": picture()}) for site in SITES},
    **{f"GET {site}/imports": (("gm",), {}) for site in SITES},
    f"GET {SITES[1]}/imports/private": (("gm",), {}),
    **{f"POST {route}": (("gm",), NOTE) for route in (f"{SITES[0]}/imports", f"{SITES[1]}/imports/stream", *(f"{site}/imports/preview" for site in SITES))},
    "GET /api/v1/tables/{id}/images": (WATCHING, {}),
    "GET /t/{id}/my-link": (SEATED, {}),
    "GET /t/{id}/lines-and-veils": (SEATED, {}),
    "POST /t/{id}/typing": (SEATED, {"json": {"thread": "t1", "is_typing": True}}),
    "GET /t/{id}/completions": (WATCHING, {"params": {"q": "m"}}),
    "GET /t/{id}/welcome/{image}": ((), {"params": {"key": "wrong"}}),
    "GET /t/{id}/pictures": (WATCHING, {}),
    "GET /t/{id}/pictures/{image}": (WATCHING, {}),
    "GET /t/{id}/link": (WATCHING, {"params": {"name": "Nobody"}}),
    "GET /t/{id}/prepared/{scene}": (("gm",), {}),
    "GET /t/{id}/live/{mode}": (WATCHING, {"params": {"after": 0}}),
    "GET /t/{id}/newer": (WATCHING, {"params": {"after": 5}}),
    "GET /t/{id}/older": (WATCHING, {"params": {"before": 5}}),
    "GET /t/{id}/sheet/{character}/file": (("gm", "player"), {}),
    "GET /t/{id}/pack/{digest}": (("gm",), {}),
    "GET /t/{id}/packs": (("gm",), {}),
    "GET /t/{id}/notes": (("gm",), {}),
    "GET /t/{id}/workshop": (("gm",), {}),
    "GET /t/{id}/export": (("gm",), {}),
    "GET /t/{id}/feed": ((), {}),
    "POST /t/{id}/form": (SEATED, {"json": POST}),
    "POST /t/{id}/do": (SEATED, {"json": POST | {"request_id": "b"}}),
    "POST /t/{id}/zone": (SEATED, {"json": {"zone": "UTC"}}),
    "POST /t/{id}/read": (WATCHING, {}),
    "POST /t/{id}/markdown": (WATCHING, {"json": {"text": "x"}}),
    **{f"GET /t/{{id}}/forecast{part}": (("gm",), {}) for part in ("", "/progress", "/story")},
    "POST /t/{id}/forecast/stop": (("gm",), {}),
    "POST /t/{id}/push": (SEATED, {"json": Device().args}),
    "POST /t/{id}/push/stop": (ANYONE, {}),
    "POST /t/{id}/inbox": (WATCHING, {}),
    **{f"GET /api/v1/tables/{{id}}/{page}": (WATCHING, {}) for page in ("inbox", "devices")},
    "POST /t/{id}/discord-code": (SEATED, {}),
    "POST /t/{id}/devices/offer": (SEATED, {"json": {"request_id": MAKES_A_CODE}}),
    "POST /t/{id}/devices/collect": ((), {"json": {"request_id": MAKES_A_CODE}}),
    "POST /t/{id}/devices/remove": (ANYONE, {"json": {"device": "none"}}),
    "POST /t/{id}/leave": (ANYONE, {}),
    "POST /t/{id}/switch": (("gm",), {"json": {"seat": "s1"}}),
    "POST /t/{id}/join": ((), {"json": {"invite": "wrong", "name": "Eve"}}),
    "POST /t/{id}/unsubscribe": (ANYONE, {"params": {"key": "wrong"}}),
    "POST /t/{id}/email": ((), {"json": {"key": "wrong", "wanted": True}}),
    **{f"POST /t/{{id}}/{page}": ((), {"json": {"key": "wrong"}}) for page in ("enter", "invitation")},
}  # fmt: skip
# Each route that only the host gets through, and what to send.
HOST_ROUTES = {
    "GET /host": {},
    "GET /host/access": {},
    "GET /host/backup": {},
    "POST /host/home-network": {"json": {"on": False}},
    "POST /host/discord/token": {"json": {"token": ""}},
    "POST /host/discord/try-again": {},
    "POST /host/sharing": {"json": {"service": ""}},
    "POST /host/tables/{table}/gm-link": {},
    "POST /host/sign-out": {},
}
# Stated here and not read from the program, so that an action cannot be opened to players by a slip.
FOR_PLAYERS = {
    "": "post roll safety_pause avoid_subject edit_post hide_post react stop_waiting undo reroll rename_seat own_dice away notices quiet_hours push_subscribe push_unsubscribe unlink_device claim hand_over describe likeness seat_likeness write_page describe_image own_move roll_on adjust add_named set_reactions offer_help edit_named create take_ready",
    "custom": "create_shared end_turn fill_in move_item retire",
    "2d6": "check attack orders maneuver stand grapple wrestle let_go end_turn mend move_item leave_carrier spend retire legacy",
    "fellowship": "finish_them keep_them_busy overcome get_away look_closely speak_softly command_lore talk_sense call_favor "
    "settle_favor advantage bound_in_service drop_advantage orders meet_death forge_bond erase_bond use_gear pass_gear take_find "
    "feast end_fellowship",
    "moonlands": "challenge define_fact side_turn attack maneuver full_defence move concede retire summon cast dismiss set_block "
    "move_relic disable_relic wear_rings end_turn compel award orders buy_power raise_skills write_aspect reword",
}


def cast(client, game):
    gm = Caller.found(client, game, example=True)
    gm.do("spectators")
    spectator = Caller(client, gm.table, gm.view()["spectator_token"], "")
    elsewhere, nobody = Caller(client, gm.table, Caller.found(client).token), Caller(client, gm.table, None)
    return dict(zip(ROLES, (gm, gm.take("s2"), gm.take("s3"), spectator, elsewhere, nobody), strict=True))


def test_every_route_of_a_table_is_listed(server):
    routes = {
        f"{method} {route.path_format}" for route in create_app(server.context).routes for method in route.methods
    }
    assert {route for route in routes if "{id}" in route and not route.startswith("OPTIONS")} == set(ROUTES)


def test_every_route_of_the_hosts_page_is_listed(server):
    routes = {
        f"{method} {route.path_format}" for route in create_app(server.context).routes for method in route.methods
    }
    listed = {*HOST_ROUTES, "POST /host/sign-in"}
    assert {route for route in routes if " /host" in route and not route.startswith("OPTIONS")} == listed


def test_only_the_host_gets_through_to_the_hosts_page(client, server):
    seats = cast(client, "2d6")
    assert client.post("/host/sign-in", json={"password": ""}, headers=PAGE).status_code == 403
    with signed_in(server.url, server.context.password) as host:
        for route, request in HOST_ROUTES.items():
            method, path = route.format(table=seats["gm"].table).split()
            for role, seat in seats.items():
                headers = seat.headers | PAGE | {"Cookie": f"seats={seat.seat}~{seat.token}; host={seat.token or ''}"}
                assert client.request(method, path, headers=headers, **request).status_code == 403, (route, role)
            if method == "POST":
                from_elsewhere = {"Sec-Fetch-Site": "same-site"}
                assert host.post(path, headers=from_elsewhere, **request).status_code == 403, route
            assert host.request(method, path, **request).status_code == 200, route


def test_who_gets_through_each_route(client, server):
    seats = cast(client, "2d6")
    gm = seats["gm"]
    gm.do("add_pack", text='game = "2d6"\nname = "Mine"')
    server.tables.linker.make_code(MAKES_A_CODE)
    reader = server.tables.seat(gm.table, gm.token)
    parts = {
        "id": gm.table,
        "character": reader.view().sheets[0].id,
        "person": reader.view().sheets[0].id,
        "seq": 2,
        "mode": "stream",
        "page": "Old Marta",
        "image": "map",
        "scene": "The barrow",
        "digest": reader.settings().packs[0].digest,
    }
    for route, (allowed, request) in ROUTES.items():
        method, path = route.split()
        for role, seat in seats.items():
            headers = seat.headers | {"X-Tableside": "page", "Cookie": f"seats={seat.seat}~{seat.token or ''}"}
            with client.stream(method, path.format(**parts), headers=headers, **request) as response:
                # Whoever gets through to /live is told to reload, since they hold no page.
                through = (409,) if path == "/t/{id}/live/{mode}" else (200, 201, 204)
                assert response.status_code in (through if role in allowed else (401, 403, 404)), (route, role)


@pytest.mark.parametrize("game", registry.games(), ids=lambda game: game.id)
def test_who_may_take_each_action(client, game):
    seats = cast(client, game.id)
    gm, hero = seats["gm"], next(sheet["id"] for sheet in seats["player"].view()["sheets"] if sheet["mine"])
    seq, for_players = gm.view()["seq"], set(f"{FOR_PLAYERS['']} {FOR_PLAYERS[game.id]}".split())
    actions = {**game.actions, **TABLE_ACTIONS}
    assert {id for id, action in actions.items() if action.who != "gm"} == for_players
    for id in [*actions, "answer"]:
        # A field that no action has, so that whatever gets past the door is still refused.
        statuses = {role: seat.send(id, {"unknown": 1}).status_code for role, seat in seats.items()}
        assert [statuses[role] for role in ROLES[3:]] == [403, 401, 401], id
        assert all(400 <= status < 500 for status in statuses.values()), id
        if id not in for_players | {"answer"}:
            assert (statuses["gm"], statuses["player"], statuses["other"]) == (400, 403, 403), id
        else:
            assert seats["other"].send(id, {"character": hero}).status_code in (400, 403, 409), id
    assert gm.view()["seq"] == seq
