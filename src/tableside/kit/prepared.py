"""The foes and the loot of a prepared scene, as it is opened and as the GM reveals them."""

from collections.abc import Sequence
from typing import Any

from tableside.engine.actions import action
from tableside.engine.fields import Fields
from tableside.engine.library import Library
from tableside.engine.play import Play, Sitting
from tableside.engine.sheets import Element, Listing, Panel, Row, offer
from tableside.engine.text import fold, listed_briefly, sentence, tallied
from tableside.engine.world import Character, OpenedScene, World
from tableside.kit.characters import AnyForm, bring_on
from tableside.kit.game import KitGame, kit_game
from tableside.kit.splitting import PartyWorld, open_for, tell_of
from tableside.kit.turns import TurnWorld


def why_unknown(library: Library, foe: str) -> str | None:
    """Why a foe cannot be brought on, or None."""
    if fold(foe) in library.props("foe"):
        return None
    return f"{foe} is no longer in this table’s content. Add its pack again, or take it out of the scene."


def make_foes(sitting: Sitting[Any], names: Sequence[str]) -> list[Character]:
    """A new character for each of some names, which the content must have. They are not at the table yet."""
    known, game = sitting.library.props("foe"), kit_game(sitting.game)
    return [game.make_foe(sitting.world, sitting.library, known[fold(name)]) for name in names]


def bring_on_foes(play: Play[Any], opened: OpenedScene, names: Sequence[str]) -> None:
    """Put a prepared scene's foes at the table, and announce them."""
    if names:
        opened.cast += [one.id for one in bring_on(play, make_foes(play.sitting, names), "shown")]


def left_by_moving_on(world: World[Any]) -> list[Character]:
    """Whom the story is likely to be done with at the next scene: fallen foes, and those who came with this one."""
    brought = world.prepared_scene.cast if world.prepared_scene else []
    others = (one for one in world.on_stage() if not world.is_party(one) and not one.notes)
    return [
        one
        for one in others
        if has_fallen(world, one)
        or (one.id in brought and not (isinstance(world, PartyWorld) and world.outlasts_scene(one)))
    ]


def read_left_behind(form: Fields, sitting: Sitting[Any], likely: Sequence[Character]) -> list[str]:
    """Ask who leaves the table as the story moves to another scene, and give their ids."""
    world = sitting.world

    def why_not(one: Character) -> str | None:
        return f"{one.name} has a part in something that is still open." if open_for(sitting, [one]) else None

    others = [one for one in world.characters if not world.is_party(one)]
    left = form.picks("leave", "Left behind", others, default=likely, why_not=why_not)
    if standing := [one.name for one in left if not has_fallen(world, one)]:
        form.warn(f"Still standing, and taken off the table: {listed_briefly(standing, most=12)}.")
    return [one.id for one in left]


def leave_behind(play: Play[Any], ids: Sequence[str]) -> None:
    """Take some characters off the table, and say so."""
    left = [play.world.character(id) for id in ids]
    play.world.characters = [one for one in play.world.characters if one.id not in ids]
    tell_of(play, left, "is left behind", "are left behind")


def has_fallen(world: World[Any], character: Character) -> bool:
    """Whether a character is dead, defeated or out cold."""
    return world.why_out(character) is not None or (isinstance(world, TurnWorld) and not world.is_able(character))


@action("Reveal waiting foes", group="Cast", who="gm", icon="eye")
def reveal_foes(form: AnyForm) -> None:
    """Bring on foes that a prepared scene has kept back. They join any fight."""
    opened = form.world.prepared_scene
    if not (opened and opened.waiting):
        form.refuse("No foe is waiting in this scene.")
    labels = tallied(opened.waiting)
    name = form.pick(
        "foe", "Who", labels, called=labels.__getitem__, why_not=lambda one: why_unknown(form.library, one)
    )
    waiting = opened.waiting.count(name)
    count = form.number("count", "How many", waiting, least=1, most=waiting)
    form.button, form.is_routine = "Reveal", True
    play = form.done()
    for _ in range(count):
        opened.waiting.remove(name)
    bring_on_foes(play, opened, [name] * count)


@action("Reveal loot", group="Rewards", who="gm", icon="gem")
def reveal_loot(form: AnyForm) -> None:
    """Lay out something that a prepared scene holds, for anyone to take."""
    opened = form.world.prepared_scene
    if not (opened and opened.loot):
        form.refuse("No loot is left to find in this scene.")
    labels = tallied(opened.loot)
    name = form.pick("loot", "What", labels, called=labels.__getitem__)
    form.button, form.is_routine = "Reveal", True
    play = form.done()
    opened.loot.remove(name)
    play.say(f"Found: {sentence(name)}")
    if isinstance(game := play.sitting.game, KitGame):
        game.lay_down(play.world, name, play.library.props("loot").get(fold(name)))


def panel(sitting: Sitting[Any]) -> list[Panel]:
    """For the GM: what is still to be revealed in this scene, if anything is."""
    opened: OpenedScene | None = sitting.world.prepared_scene
    if not (sitting.seat.gm and opened and (opened.waiting or opened.loot)):
        return []
    waiting, loot = tallied(opened.waiting).items(), tallied(opened.loot).items()
    parts: list[Element] = [
        Listing("Waiting", [Row(label, offers=[offer("Reveal", "reveal_foes", foe=name)]) for name, label in waiting]),
        Listing("Loot", [Row(label, offers=[offer("Reveal", "reveal_loot", loot=name)]) for name, label in loot]),
    ]
    return [Panel("Still to reveal", parts, is_private=True)]
