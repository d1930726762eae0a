"""The panels that show the scene's map, turn order and Aspects, and the actions that the page suggests."""

from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Counter, Element, Link, Listing, Offer, Panel, Place, Row, ZoneMap, offer
from tableside.games.moonlands.characters import MoonlandsCharacter
from tableside.games.moonlands.maps import barrier_in_words
from tableside.games.moonlands.sheets import aspect_row, unspent_points
from tableside.games.moonlands.state import Story, Zone
from tableside.kit.heroes import suggest
from tableside.kit.homebrew.sheets import suggested_moves
from tableside.kit.turns import turn_panel


def _ways_to_move(context: SeatContext[Story], character: MoonlandsCharacter) -> list[Offer]:
    """Return a list of at most one offer, for tapping a Zone after selecting this character's token.

    It is Move, or nothing if they are out of play. The Storyteller gets Put instead, except on a turn that they play.
    """
    world, seat = context.world, context.seat
    if seat.gm and not (world.fight.is_up_now(character) and context.speaks_for(character)):
        return [offer("Put", "place", characters=[character.id])]
    return [offer("Move", "move", character=character.id)] if character.is_active else []


def _zone_view(context: SeatContext[Story], zone: Zone) -> Place:
    """Return one Zone of the map, with the characters that the seat can see in it and its buttons."""
    world, seat = context.world, context.seat
    occupants = [
        Row(
            character.name + (" (hidden)" if character.is_hidden else ""),
            struck=not character.is_active,
            marked=not world.is_party(character),
            character=character.id,
            offers=_ways_to_move(context, character),
        )
        for character in world.seen_by(seat)
        if character.zone == zone.id
    ]
    is_moving = any(
        world.plays(seat, character) and character.zone != zone.id for character in world.fight.up() or world.in_play()
    )
    if seat.gm and not any(map(context.speaks_for, world.fight.up())):
        is_moving = False
    offers = [offer("Move", "move", to=zone.id)] if is_moving else []
    offers += [offer("Put someone here", "place", zone=zone.id), offer("Change", "zone", zone=zone.id)]
    return Place(zone.name, zone.height, occupants, [aspect.name for aspect in zone.aspects], offers=offers)


def _map(context: SeatContext[Story]) -> ZoneMap:
    """Return the scene's map as the seat sees it: its Zones, their borders, and the buttons for editing it."""
    world = context.world
    at = {zone.id: position for position, zone in enumerate(world.zones)}
    links = [
        Link(
            at[border.zones[0]],
            at[border.zones[1]],
            barrier_in_words(border),
            border.needs[:1].upper().replace("[", "?") or (str(border.barrier) if border.barrier else ""),
            offers=[offer("Change", "border", one=border.zones[0], other=border.zones[1])],
        )
        for border in world.borders
    ]
    offers = [offer("Add Zones", "add_zones"), offer("Set a border", "border"), offer("Use another map", "use_map")]
    return ZoneMap("", [_zone_view(context, zone) for zone in world.zones], links, offers=offers)


def panels(context: SeatContext[Story]) -> list[Panel]:
    """Return the seat's panels: any map, any turn order, and the Aspects, dropped relics and Storyteller's Fate."""
    world = context.world
    shown = [Panel("The map", [_map(context)], first=True)] if world.zones else []
    parts: list[Element] = [
        Listing(
            "Scene Aspects", [aspect_row(context, one) for one in world.aspects], offers=[offer("Add", "add_aspect")]
        )
    ]
    parts += [Listing(zone.name, [aspect_row(context, one) for one in zone.aspects]) for zone in world.zones]
    parts.append(
        Listing(
            "Dropped relics",
            [Row(one.name, offers=[offer("Pick up", "move_relic", relic=one.id)]) for one in world.dropped],
        )
    )
    fate = world.storyteller.fate if context.seat.gm else world.fate_in_sight()
    parts.append(Counter("The Storyteller’s Fate", fate, offers=[offer("Change", "storyteller_fate")]))
    return [*shown, *turn_panel(context), Panel("The scene", parts)]


def _gm_suggestions(world: Story) -> list[Offer]:
    """Return the Storyteller's suggested actions, which depend on whether a conflict is going on."""
    call, compel = offer("Call for a Challenge", "call_challenge"), offer("Compel", "compel")
    add, harm, aspect = (
        offer("Add an NPC", "add_enemy"),
        offer("Deal stress", "harm"),
        offer("Add an Aspect", "add_aspect"),
    )
    if world.turns:
        return [
            harm,
            compel,
            add,
            offer("End the conflict", "end_fight"),
            call,
            aspect,
            offer("Skip the turn", "end_turn"),
        ]
    fight = [offer("Start a conflict", "start_fight")] if len(set(map(world.is_party, world.in_play()))) > 1 else []
    scene = offer("Start a scene", "scene")
    usual = [add, call, compel, scene] if world.scene.title else [scene, add, call, compel]
    rest = [offer("Rest", "rest")] if any(magi.stress for magi in world.heroes()) else []
    return [*fight, *usual, *rest, aspect, harm, offer("Use a map", "use_map")]


def _ways_to_grow(context: SeatContext[Story]) -> list[Offer]:
    """Return a button for the next kind of point that the player's magi has to spend, except during a conflict.

    There is only one at a time, since a second would take another row on a phone.
    """
    world = context.world
    mine = [] if world.turns else [magi for magi in world.heroes() if world.plays(context.seat, magi)]
    return [
        offer(f"Spend {points}", action, character=magi.id) for magi in mine for points, action in unspent_points(magi)
    ][:1]


def suggestions(context: SeatContext[Story]) -> list[Offer]:
    """Return the actions that the seat most likely wants now, with the likeliest first.

    They depend on whether the seat is the Storyteller, has a magi, and has characters whose turn it is.
    """
    magic = [offer("Summon", "summon"), offer("Cast", "cast")]
    own = suggested_moves(context)
    on_turn = [*magic, offer("Attack", "attack"), offer("Move", "move"), *own, offer("End turn", "end_turn")]
    up = [character for character in context.world.fight.up() if context.speaks_for(character)]
    if context.seat.gm and not all(map(context.world.is_party, up)):
        on_turn.insert(0, offer("Play the foes’ turn", "enemies_turn"))
    elif len(up) > 1:
        on_turn.insert(0, offer("Play my whole turn", "side_turn"))
    return suggest(
        context,
        gm=_gm_suggestions(context.world),
        player=[
            offer("Challenge", "challenge"),
            *_ways_to_grow(context),
            *magic,
            *own,
            offer("Concede", "concede"),
        ],
        on_turn=on_turn,
    )
