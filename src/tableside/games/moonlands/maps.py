"""Editing a scene's map, which is a set of Zones joined by borders, and placing characters on it."""

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.editing import wants_removal
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.text import fold, listed, mid_sentence, sentence, true_keys, who_is
from tableside.engine.world import by_id
from tableside.games.moonlands.characters import Aspect, MoonlandsCharacter
from tableside.games.moonlands.content_types import Map, MapBorder, MapZone
from tableside.games.moonlands.state import Border, Story, Zone
from tableside.kit.form_defaults import only_choice

MAX_ZONES = 24


def lay_out(play: Play[Story], map_entry: Map | None) -> None:
    """Replace the scene's Zones and borders with those of a pack's map, or remove them if it is None.

    Nothing is logged, and nobody is moved. `update_places` gives the characters their new Zones after the step.
    """
    world = play.world
    zones = {
        fold(one.name): Zone(
            id=world.new_id("z"),
            name=one.name,
            height=one.height,
            aspects=[Aspect(world.new_id("a"), name, "Nature") for name in one.aspects],
        )
        for one in (map_entry.zones if map_entry else [])
    }
    world.zones = list(zones.values())
    world.borders = [
        Border(
            id=world.new_id("e"),
            zones=(zones[fold(one.between[0])].id, zones[fold(one.between[1])].id),
            barrier=one.barrier,
            needs=one.needs,
        )
        for one in (map_entry.borders if map_entry else [])
    ]


def as_map(world: Story) -> Map:
    """Convert the scene's Zones and borders to a pack entry, leaving out temporary Aspects."""
    zones = [
        MapZone(name=zone.name, height=zone.height, aspects=[one.name for one in zone.aspects if one.kind])
        for zone in world.zones
    ]
    borders = [
        MapBorder(between=[by_id(world.zones, id).name for id in one.zones], barrier=one.barrier, needs=one.needs)
        for one in world.borders
    ]
    return Map(name=world.scene.title or "A map", zones=zones, borders=borders)


def update_places(world: Story) -> None:
    """Give a Zone to each character who needs one, and take those who have left the scene off the map.

    Heroes start in the first Zone at ground level, foes in the last, and creatures beside their magi. This also clears
    `fell_earlier` for anyone who is back in play.
    """
    ids = [zone.id for zone in world.zones]
    ground: list[str | None] = [zone.id for zone in world.zones if not zone.height] or [*ids] or [None]
    for character in world.characters:
        if character.is_active:
            character.fell_earlier = False
        if character.status == "left" or not (character.is_active or character.hero or character.zone in ids):
            character.zone = None
        elif character.zone not in ids:
            magi = world.find(character.magi) if character.magi else None
            character.zone, character.crossing = magi.zone if magi else ground[0 if character.hero else -1], None


def barrier_in_words(border: Border) -> str:
    """Describe what it takes to cross the border, such as "barrier 2, needs Flight". Returns "" if it is open."""
    return ", ".join(true_keys({f"barrier {border.barrier}": border.barrier, f"needs {border.needs}": border.needs}))


@action("Use a map", group="The map", who="gm", rule="Zones", icon="map", minor=True)
def use_map(form: Form[Story]) -> None:
    """Choose a ready-made map of Zones for this scene. It replaces the current map."""
    # Lays out one of the packs' maps, or removes the map. `update_places` then gives everyone a Zone.
    maps = form.library.all(Map)
    map_entry = form.maybe("map", "Map", maps, nothing="No map", default=maps[0], note=Map.summary)
    play = form.save("Use it" if map_entry else "Remove the map")
    lay_out(play, map_entry)
    play.say(
        f"The map now has {listed(zone.name for zone in map_entry.zones)}." if map_entry else "The map is removed."
    )


def _remove_zone(form: Form[Story], old: Zone) -> None:
    """Finish the form, and remove a Zone with its borders and Aspects.

    If it holds characters or relics and there is another Zone, the form first asks where to move them.
    """
    world = form.world
    others = [one for one in world.zones if one is not old]
    occupants = [character for character in world.characters if character.zone == old.id]
    relics = [relic for relic in world.dropped if relic.zone == old.id]
    to = None
    if others and (occupants or relics):
        neighbours = {id for border in world.borders if old.id in border.zones for id in border.zones}
        nearest = next((one for one in others if one.id in neighbours), None)
        to = form.pick("to", f"Move everything in {mid_sentence(old.name)} to", others, default=nearest)
    if old.aspects:
        form.warn(f"Its Aspects are removed too: {listed(one.name for one in old.aspects)}.")
    play = form.done()
    play.say(f"{old.name} is removed from the map.")
    world.zones.remove(old)
    world.borders = [border for border in world.borders if old.id not in border.zones]
    if to:
        _put(play, occupants, to)
        for relic in relics:
            relic.zone = to.id


def _put(play: Play[Story], characters: list[MoonlandsCharacter], zone: Zone) -> None:
    """Put the characters in the Zone, bringing back any who were not in the scene, and log it."""
    for character in characters:
        character.zone, character.crossing = zone.id, None
        character.status = "active" if character.status == "left" else character.status
    for is_hidden in (False, True):
        if names := [character.name for character in characters if character.is_hidden == is_hidden]:
            play.say(f"{who_is(names)} in {mid_sentence(zone.name)}.", gm_only=is_hidden)


def _read_height(form: Form[Story], name: str, height: int = 0) -> int:
    """Ask for a Zone's height from −9 to 9, in the field called `name`, and return it. `height` is filled in."""
    return form.number(name, "Height", height, least=-9, most=9, suggest={-1: "Below", 0: "Ground level", 1: "Above"})


@action("Add Zones", group="The map", who="gm", rule="Zones", icon="map-plus", minor=True)
def add_zones(form: Form[Story]) -> None:
    """List the places in this scene. Each one borders the one before it, unless you choose other neighbors."""
    world = form.world
    if len(world.zones) >= MAX_ZONES:
        form.refuse(f"A map can have at most {MAX_ZONES} Zones. Remove one first.", rule="Limits")
    names = form.names("names", "Zones", least=1, most=MAX_ZONES - len(world.zones))
    form.layout.help("One to a line, such as Courtyard, Stairs and Roof.")
    on_map = {fold(one.name) for one in world.zones}
    for name in (name for name in names if fold(name) in on_map):
        form.problem("names", f"The map already has a Zone called {name}.")
    # The new Zones have no ids yet, so the form refers to them by number.
    known, planned = list(world.zones), []
    for number, name in enumerate(names[:MAX_ZONES], 1):
        form.layout.section(f"{name}: neighbors and height", folded=True)
        near = form.picks(f"near_{number}", "Borders on", known, default=known[-1:])
        known.append(Zone(id=f"new_{number}", name=name, height=_read_height(form, f"height_{number}")))
        planned.append((known[-1], near))
        if near:
            form.note(f"{name} borders on {listed(one.name for one in near)}.")
    form.layout.section()
    play = form.done()
    for new, near in planned:
        new.id = world.new_id("z")
        world.zones.append(new)
        world.borders += [Border(id=world.new_id("e"), zones=(other.id, new.id)) for other in near]
    play.say(sentence(f"The map now has {listed(names)}"))


@action("Add or change a Zone", who="gm", rule="Zones", icon="map-plus", minor=True)
def zone(form: Form[Story]) -> None:
    """A Zone is one area of the map. Moving to a higher Zone needs Flight, unless the border says otherwise."""
    # Adds a Zone with borders to its chosen neighbours, or changes a Zone's name and height, or removes it.
    world = form.world
    old = form.maybe("zone", "Zone", world.zones, nothing="A new one")
    if old and wants_removal(form):
        _remove_zone(form, old)
        return
    if not old and len(world.zones) >= MAX_ZONES:
        form.problem("zone", f"A map has at most {MAX_ZONES} Zones.", "Limits")
    name = form.text("name", "Name", old.name if old else "")
    if any(fold(name) == fold(other.name) for other in world.zones if other is not old):
        form.problem("name", "Another Zone has that name.")
    height = _read_height(form, "height", old.height if old else 0)
    near = [] if old else form.picks("near", "Borders on", world.zones, default=world.zones[-1:])
    play = form.save()
    changed = old or Zone(id=world.new_id("z"), name=name)
    changed.name, changed.height = name, height
    if not old:
        world.zones.append(changed)
    world.borders += [Border(id=world.new_id("e"), zones=(other.id, changed.id)) for other in near]
    play.say(f"The map now has {name}.")


@action("Set a border", group="The map", who="gm", rule="Zones", icon="route", minor=True)
def border(form: Form[Story]) -> None:
    """Connect or separate two Zones, or put a barrier between them."""
    world = form.world
    one = form.pick("one", "Between", world.zones if len(world.zones) > 1 else [], none="A border needs two Zones.")
    other = form.pick("other", "And", [zone for zone in world.zones if zone is not one])
    old = next((border for border in world.borders if set(border.zones) == {one.id, other.id}), None)
    new = structs.replace(old) if old else Border(id="", zones=(one.id, other.id))
    is_near = form.flag("near", "The two Zones share a border", True)
    if is_near:
        new.barrier = form.number(
            "barrier",
            "Barrier",
            new.barrier,
            most=20,
            help="Each point takes one more move to cross. 0 means no barrier.",
        )
        new.needs = form.text(
            "needs", "Power needed to cross", new.needs, required=False, suggest=["Flight", "Swimming"]
        )
    play = form.save()
    if is_near:
        new.id = new.id or world.new_id("e")
    at = world.borders.index(old) if old else len(world.borders)
    world.borders[at : at + 1] = [new] if is_near else []
    play.say(
        f"Between {mid_sentence(one.name)} and {mid_sentence(other.name)}: "
        f"{(barrier_in_words(new) or 'an open border') if is_near else 'no border'}."
    )


@action("Put someone on the map", group="The map", who="gm", rule="Zones", icon="map-pin", minor=True)
def place(form: Form[Story]) -> None:
    """Put characters in any Zone, ignoring barriers and turns. This also brings back an NPC from an earlier scene."""
    zone = form.pick("zone", "Zone", form.world.zones, none="This scene has no map.")
    characters = form.picks(
        "characters", "Who", form.world.characters, least=1, default=only_choice(form, form.world.characters)
    )
    form.gm_only = all(character.is_hidden for character in characters)
    form.is_routine = True
    _put(form.save("Put them there"), characters, zone)
