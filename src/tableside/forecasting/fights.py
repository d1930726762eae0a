"""Setting up a fight to forecast, from a file or from a table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from tableside.content.files import BadFile, read_file, read_toml
from tableside.content.packs import game_named_in, read_pack
from tableside.content.validation import Validator
from tableside.dice import Faces
from tableside.engine import private_text
from tableside.engine.actions import send
from tableside.engine.audience import EVERYONE
from tableside.engine.errors import Refusal
from tableside.engine.forecasts import FightFile, Forecaster
from tableside.engine.game import AnyGame
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.prepared import make_foes, why_unknown
from tableside.engine.runner import TABLE
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.seat_context import SeatContext
from tableside.engine.splitting import add_scene
from tableside.engine.steps import State
from tableside.engine.text import fold
from tableside.engine.throws import DiceRoller
from tableside.engine.world import Character
from tableside.forecasting.tactic_form import TacticForm
from tableside.games import registry


class FightSetup(Struct):
    """A game's id, its stored state at the start of the fight, and the texts of the table's packs."""

    game: str
    state: str
    packs: list[str] = []

    def context(self) -> SeatContext[Any]:
        """Return a fresh copy of the fight's start."""
        game = registry.game(self.game)
        return SeatContext(game, game.load(self.state), registry.library_with(game, self.packs), TABLE)


def can_forecast(game: AnyGame, library: Library) -> bool:
    """Whether a game's fights can be forecast, with this content."""
    return game.forecaster is not None and not game.forecaster.why_never(library)


def forecaster_of(game: AnyGame) -> type[Forecaster[Any]]:
    """Return a game's forecaster. Raises `Refusal` if it has none."""
    if game.forecaster:
        return game.forecaster
    raise Refusal(f"{game.name} has no fight forecast.", "game")


def fight_in_file(text: str, name: str) -> FightSetup:
    """Return the fight that the text of the forecast file at the path `name` describes. Its packs are read from disk.

    Raises `BadFile` with all its faults, or for one of the packs that it names. Raises `Refusal` if the game cannot
    forecast that fight.
    """
    data = read_toml(text, name)
    game = registry.game_of_file(game_named_in(data, name), name)
    validator = Validator(name)
    file = validator.validate(data, forecaster_of(game).file)
    packs = _packs_of(file, game, name) if file else []
    library = registry.library_with(game, packs)
    faults = validator.faults + (validator.check(library) if file or not data.keys() & {"packs", "starter"} else [])
    if faults or file is None:
        raise BadFile(name, faults)
    context = SeatContext(game, game.new_state(), library, TABLE)
    _start_scene(context, file.map or "")
    for is_hero, fighters in ((True, file.heroes), (False, file.enemies)):
        for fighter in (one for one in fighters for _ in range(one.count)):
            context.world.add(fighter.make(context)).hero = is_hero
    return _fight_in(context, packs)


def _packs_of(file: FightFile, game: AnyGame, name: str) -> list[str]:
    """Return the texts of a forecast file's starter and packs. Raises `BadFile` if one cannot be used."""
    try:
        packs = [registry.starter(game, file.starter).text] if file.starter else []
    except Refusal as refusal:
        raise BadFile(name, [f"starter: {refusal.message}"]) from None
    for written in file.packs:
        path = Path(name).parent / written
        try:
            text = read_file(path)
        except (OSError, ValueError):
            raise BadFile(
                name, [f"packs: “{written}” cannot be opened. Give its path from this file’s folder."]
            ) from None
        read_pack(text, str(path), game, registry.library_with(game, packs))
        packs.append(text)
    return packs


def fight_at_table(context: SeatContext[Any], packs: list[str], scene: str = FIRST_THREAD) -> FightSetup:
    """Return the fight that is going on in one scene, or that could start there. Raises `Refusal`.

    It overwrites the context's state, so pass a copy.
    """
    context.world.switch_scene(scene)
    return _fight_in(context, packs)


def fight_against(
    context: SeatContext[Any], packs: list[str], foes: list[str], people: Sequence[Character] = (), map: str = ""
) -> FightSetup:
    """Return a fight in a new scene, between the unhidden party of every scene and the foes with these names.

    The characters in `people` fight too, each on their own side, and `map` names the scene's map. It overwrites the
    context's state and changes `people`, so pass copies. Raises `Refusal` if a foe or the map is unknown, or if a side
    has nobody who can fight.
    """
    world = context.world
    forecaster_of(context.game)
    for reason in filter(None, (why_unknown(context.library, name) for name in foes)):
        raise Refusal(reason, "scene")
    party = [one for one in world.everyone() if world.is_party(one) and not one.is_hidden]
    if not (foes or any(world.is_foe(one) for one in people)):
        raise Refusal("Nobody is there to fight.", "scene")
    context.state.elsewhere.clear()
    context.state.open.clear()
    add_scene(context, "", "", is_private=False)
    world.switch_scene("")
    context.state.elsewhere.clear()
    world.characters = party
    _start_scene(context, map)
    if not any(one.hero and not world.has_fallen(one) for one in world.characters):
        raise Refusal("A forecast needs a hero who can fight.", "scene")
    for person in (one for one in people if not world.find(one.id)):
        person.visibility = "shown"
        context.game.cast_rules.make_present(person)
        world.characters.append(person)
    for foe in make_foes(context, foes):
        foe.id = world.new_id("c")
        world.characters.append(foe)
        world.make_name_unique(foe)
    return _fight_in(context, packs)


def _start_scene(context: SeatContext[Any], map: str) -> None:
    """Send the game's own form for a new scene, on the named map if there is one. Raises `Refusal` for an unknown map.

    What follows from that is left for each playing of the fight.
    """
    entry = context.library.props("map").get(fold(map))
    if map and entry is None:
        raise Refusal(f"The map “{map}” is no longer in this table’s content. Edit the scene first.", "scene")
    args = {"title": "The fight", "map": entry.name if entry else ""}
    form = TacticForm(context, args, "send", Play(context, DiceRoller(Faces())))
    send(form, context.game.actions["scene"].run, "")


def _fight_in(context: SeatContext[Any], packs: list[str]) -> FightSetup:
    """Return the fight in the present scene, as the game's forecaster prepares it. This changes the state.

    The scene becomes the state's only one, and nothing in it is secret. Raises `Refusal` if there is no fight to play.
    """
    game, world, forecaster = context.game, context.world, forecaster_of(context.game)
    if reason := forecaster.why_never(context.library):
        raise Refusal(reason, "game")
    private_text.share(context.state, world.private_text, EVERYONE)
    forecaster.prepare(world)
    context.state.elsewhere.clear()
    # A new foe has not been through a command yet, and so lacks the rules that everyone has.
    context.game.content_rules.refit(Play(context, DiceRoller(Faces())), ())
    if not any(one.hero for one in world.characters) or all(world.is_party(one) for one in world.characters):
        raise Refusal("A forecast needs a hero and an enemy who can fight. Hidden enemies count.")
    world.thread_id, world.is_private, world.notes = FIRST_THREAD, False, ""
    return FightSetup(game.id, game.save(State(game.version, world)), packs)
