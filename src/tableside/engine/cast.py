"""Putting characters at the table, and giving heroes to players."""

from collections.abc import Sequence
from typing import Any

from tableside.engine import private_text, splitting
from tableside.engine.audience import EVERYONE
from tableside.engine.errors import Refusal
from tableside.engine.faces import Emblem, Face, Likeness, unlike
from tableside.engine.off_stage import Departure, StoryTime
from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.engine.text import fold, listed_briefly
from tableside.engine.world import Character, Visibility


def add_hero(play: Play[Any], hero: Character, seat: str | None) -> None:
    """Add a new hero to the present scene, announce them, and call the game's hooks for a new hero.

    With no `seat`, they wait for a player to claim them. A missing emblem or colour is filled in with one that the
    other heroes use least.
    """
    hero.hero, hero.seat = True, None
    face = new_face(play.context, hero.likeness.emblem)
    hero.likeness = Likeness(face.emblem, hero.likeness.colour or face.colour, hero.likeness.portrait)
    play.world.on_enter([play.world.add(hero)])
    player = f"played by {play.context.seat_name(seat)}" if seat else "with no player yet"
    play.say(f"{hero.name} joins the story, {player}.")
    give_hero(play, hero, seat)
    play.context.game.cast_rules.on_hero_added(play, hero)


def give_hero(play: Play[Any], hero: Character, seat: str | None) -> None:
    """Make a seat a hero's player, or with None, leave the hero for anyone to take.

    Any stand-in is removed. If the hero gets a new player, the game's `on_hero_given` is called first.
    """
    if seat and seat != hero.seat:
        play.context.game.cast_rules.on_hero_given(play, hero, seat)
    hero.seat, hero.stand_in = seat, None


def add_npcs(
    play: Play[Any], newcomers: Sequence[Character], visibility: Visibility, *, may_add_nobody: bool = False
) -> list[Character]:
    """Add NPCs to this scene and announce them. Return those who were in no scene before.

    Someone unique who exists already, such as an Overlord, is brought from off stage, from hiding or from another scene
    instead of being added again, and is skipped if they are here already. One who was unhidden in a scene keeps their
    own visibility.

    Raises `Refusal` if they cannot be moved or would have to be hidden, if the table is full, or if nobody enters and
    `may_add_nobody` is false.
    """
    world, game = play.world, play.context.game
    added, entering = [], []
    for newcomer in newcomers:
        character = game.cast_rules.find_unique(world, newcomer)
        if character is None and (departure := _unique_off_stage(play, newcomer)):
            added.append(character := _bring_back(play, departure, visibility))
        elif character is None:
            newcomer.visibility = visibility
            added.append(character := world.add(newcomer))
        elif visibility == "hidden":
            raise Refusal(
                f"{character.name} is already in play. To hide them, use Show or hide on their sheet.", "visibility"
            )
        elif character in world.unhidden() and game.cast_rules.is_present(world, character):
            continue
        else:
            _fetch(play, character, visibility)
        entering += [character] if character not in entering else []
    if not entering:
        if may_add_nobody:
            return []
        raise Refusal(f"{newcomers[0].name} is in this scene already.")
    world.on_enter(added)
    _announce(play, entering)
    return added


def bring_on(
    play: Play[Any],
    coming: Sequence[Character | Departure],
    visibility: Visibility | None,
    *,
    shows_hidden: bool = False,
) -> list[Character]:
    """Bring NPCs into this scene, announce them, and return them.

    Each comes from off stage or from another scene, or is a new character who has no id yet. `visibility` applies to
    those who were off stage, new or hidden, and None leaves it as it was. With `shows_hidden`, nobody stays hidden.
    Raises `Refusal` if one cannot come.
    """
    world, entering = play.world, []
    for one in coming:
        was = (one.character if isinstance(one, Departure) else one).visibility
        wanted = visibility or ("shown" if shows_hidden and was == "hidden" else was)
        if isinstance(one, Departure):
            if twin := play.context.game.cast_rules.find_unique(world, one.character):
                raise Refusal(f"Another {twin.name} is already in play, and there can be only one. Remove one first.")
            character = _bring_back(play, one, wanted)
        elif one.id:
            _fetch(play, character := one, wanted)
        else:
            one.visibility = wanted
            character = world.add(one)
        play.context.game.cast_rules.make_present(character)
        entering.append(character)
    world.on_enter(entering)
    _announce(play, entering)
    return entering


def _announce(play: Play[Any], entering: Sequence[Character]) -> None:
    """Log who is entering the scene, and call the game's `on_shown_or_hidden` for each one who is not hidden.

    Only the GM is told of hidden ones.
    """
    for is_hidden in (False, True):
        if names := [one.name for one in entering if one.is_hidden == is_hidden]:
            # One name can be plural, such as "Ash soldiers", so no verb may depend on it.
            play.say(f"Entering the scene: {listed_briefly(names, most=6)}.", gm_only=is_hidden)
    for character in entering:
        if not character.is_hidden:
            play.context.game.cast_rules.on_shown_or_hidden(play, character)


def _unique_off_stage(play: Play[Any], newcomer: Character) -> Departure | None:
    """If there can be only one of a new character, return the unique NPC of that name who is off stage, or None.

    One who left during this command counts too.
    """
    rules = play.context.game.cast_rules
    if not rules.is_unique(newcomer):
        return None
    just_left = [one for one in play.departures if fold(one.character.name) == fold(newcomer.name)]
    namesakes = just_left or play.context.off_stage.named(play.world, newcomer.name)
    return next((one for one in namesakes if rules.is_unique(one.character)), None)


def _bring_back(play: Play[Any], departure: Departure, visibility: Visibility) -> Character:
    """Put an off-stage NPC into the present scene without announcing it. Raises `Refusal` if the table is full.

    The game catches them up on the periods that they missed and on the present content, and their private text is
    restored. Use the character that is returned, which may be a copy.

    They keep their id, so that whatever refers to them, such as a Bond, holds again. No other character can have taken
    it, since an undo that frees an id has first undone the departure.
    """
    world, game, character = play.world, play.context.game, departure.character
    world.check_room()
    if departure in play.departures:
        play.departures.remove(departure)
    character.visibility = visibility
    world.receive([character])
    game.scene_rules.on_return(play, character, departure.left.periods_ended_by(StoryTime.now(world)))
    game.content_rules.refit(play, ())
    held = {one.id for one in world.private_text}
    world.private_text += [one for one in departure.private_text if one.id not in held]
    # This fills in any text that has been made public meanwhile, which replaces the character with a copy.
    private_text.share(play.context.state, (), EVERYONE)
    returned: Character = world.character(character.id)
    return returned


def _fetch(play: Play[Any], character: Character, visibility: Visibility) -> None:
    """Bring a character to the present scene, from hiding or from another scene. Raises `Refusal` if they must stay.

    The scene that they leave is told. `visibility` is applied only if they were hidden.
    """
    world, here = play.world, play.world.thread_id
    if (scene := world.scene_of(character)) != here:
        with world.in_scene(scene):
            if reason := splitting.why_must_stay(play.context, character):
                raise Refusal(reason)
            splitting.tell_of(play, [character], "leaves the scene", "leave the scene")
            splitting.cross(play, [character], here, [])
    if character.is_hidden:
        character.visibility = visibility
        world.make_name_unique(character)


def new_face(context: SeatContext[Any], emblem: Emblem | None = None) -> Face:
    """Return a face for a new hero, with the colour and the emblem that the other heroes use least.

    If `emblem` is given, it is used instead.
    """
    world, players = context.world, [seat.id for seat in context.seats if not seat.gm]
    # Each player starts from another, since they often build at the same time.
    skip = players.index(context.seat.id) if context.seat.id in players else 0
    face = unlike([world.face_of(hero) for hero in world.heroes_anywhere()], skip)
    return Face(emblem or face.emblem, face.colour)
