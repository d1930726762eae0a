"""NPCs who leave the story for now. They go off stage and keep their sheets, but some nameless foes are discarded."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tableside.engine.base_form import BaseForm
from tableside.engine.endings import will_catch_up
from tableside.engine.off_stage import Departure, StoryTime
from tableside.engine.play import Play
from tableside.engine.private_text import texts_in
from tableside.engine.seat_context import SeatContext
from tableside.engine.splitting import open_for, tell_of
from tableside.engine.steps import Open
from tableside.engine.text import fold, listed_briefly
from tableside.engine.world import Character

# The number that tells one copy of a foe from another, as in "Wolf 3".
_NUMBER = re.compile(r" [0-9]+$")


class LeftBehind(NamedTuple):
    """The ids of the NPCs who stay behind as the story moves on, and of those among them who are discarded."""

    ids: list[str]
    discarded: list[str]


def nameless_foes(context: SeatContext[Any]) -> set[str]:
    """Return the ids of this scene's NPCs who have no identity of their own, such as "Wolf 3".

    Such a foe is a built-in one, or one of several numbered copies. Nobody has renamed or described them, written notes
    on them or given them a portrait, and they have never been off stage. It also counts anyone who cannot go off stage.
    """
    world, rules, entries = context.world, context.game.scene_rules, context.library.props("foe")
    copied = {_NUMBER.sub("", one.name) for one in world.unhidden() if _NUMBER.search(one.name)}

    def is_nameless(character: Character) -> bool:
        if not rules.can_go_off_stage(character):
            return True
        if character.person or character.likeness.portrait or rules.outlasts_scene(world, character):
            return False
        name = _NUMBER.sub("", character.name)
        entry = entries.get(fold(name))
        is_stock = name in copied or (entry is not None and context.library.is_built_in(entry))
        return is_stock and character.about == getattr(entry, "text", "")

    return {one.id for one in world.characters if is_nameless(one)}


def _discarded_by_default(context: SeatContext[Any]) -> set[str]:
    """Return the ids of the nameless foes who are defeated, are one of several copies, or cannot go off stage.

    Hidden copies do not count, since the players learn who is discarded.
    """
    world, rules, nameless = context.world, context.game.scene_rules, nameless_foes(context)
    copies = Counter(_NUMBER.sub("", one.name) for one in world.unhidden())
    return {
        one.id
        for one in world.characters
        if one.id in nameless
        and (world.has_fallen(one) or copies[_NUMBER.sub("", one.name)] > 1 or not rules.can_go_off_stage(one))
    }


def without_copies(names: Iterable[str]) -> list[str]:
    """Return the first of each kind among some names, so that "Wolf", "Wolf 2" and "Wolf 3" give only "Wolf"."""
    firsts: dict[str, str] = {}
    for name in names:
        firsts.setdefault(_NUMBER.sub("", name), name)
    return list(firsts.values())


def why_cannot_leave(context: SeatContext[Any], character: Character, settled: Sequence[Open] = ()) -> str | None:
    """Return why an NPC cannot leave the story yet, or None.

    They cannot while an open action in this scene concerns them, or while one holds them in an earlier scene. The
    actions that are about to be `settled` do not count.
    """
    if context.state.open and open_for(context, [character], settled):
        return f"{character.name} is involved in a question that has not been answered."
    is_behind = context.world.is_behind(character) and not will_catch_up(context, settled)
    if is_behind and context.game.scene_rules.can_go_off_stage(character):
        return f"{character.name} is still finishing an earlier scene."
    return None


def likely_left_behind(context: SeatContext[Any]) -> list[Character]:
    """Return the NPCs who are probably not wanted in the next scene: the fallen, and those prepared for this one.

    It leaves out the party and hidden characters. Among those who have never been off stage, it also leaves out anyone
    with GM's notes, and prepared foes that the game expects to outlast the scene.
    """
    world, rules = context.world, context.game.scene_rules
    brought = world.prepared_scene.cast if world.prepared_scene else []

    def is_likely(one: Character) -> bool:
        if one.person:
            return one.id in brought or world.has_fallen(one)
        return not one.notes and (world.has_fallen(one) or (one.id in brought and not rules.outlasts_scene(world, one)))

    return [one for one in world.unhidden() if not world.is_party(one) and is_likely(one)]


def read_left_behind(
    form: BaseForm,
    context: SeatContext[Any],
    likely: Iterable[Character],
    among: Sequence[Character] | None = None,
    settled: Sequence[Open] = (),
) -> LeftBehind:
    """Ask which NPCs stay behind as the story moves to a new scene, and which nameless ones to keep.

    Those in `likely` start ticked. `among` gives the choices, which by default are everyone outside the party. The
    actions in `settled` will be over by then, and so keep nobody.
    """
    world, nameless = context.world, _discarded_by_default(context)
    left = form.picks(
        "leave",
        "NPCs to leave behind",
        [one for one in world.characters if not world.is_party(one)] if among is None else among,
        default=likely,
        note=lambda one: "nameless" if one.id in nameless else "",
        why_not=lambda one: why_cannot_leave(context, one, settled),
    )
    return read_who_is_kept(form, context, left)


def read_who_is_kept(form: BaseForm, context: SeatContext[Any], left: Sequence[Character]) -> LeftBehind:
    """Ask which of the nameless foes among `left` to keep, and return who leaves and who is discarded.

    Only those who are defeated or are one of several copies are offered, and they are discarded unless they are ticked.
    Anyone who cannot go off stage is always discarded. The form says what becomes of each.
    """
    world, nameless = context.world, _discarded_by_default(context) if left else set()
    optional = [one for one in left if one.id in nameless and context.game.scene_rules.can_go_off_stage(one)]
    form.layout.section("Keep some nameless NPCs", folded=True)
    nameless -= {one.id for one in form.picks("keep", "Keep them in People", optional)}
    form.layout.section()
    discarded = [one for one in left if one.id in nameless]
    if kept := [one.name for one in left if one.id not in nameless]:
        form.will(f"These NPCs go off stage, and are kept in People: {listed_briefly(kept, most=12)}")
    if fallen := [one.name for one in discarded if world.has_fallen(one)]:
        form.will(f"These defeated NPCs are removed: {listed_briefly(fallen, most=12)}")
    if standing := [one.name for one in discarded if not world.has_fallen(one)]:
        form.warn(f"These NPCs are not defeated, and will be removed: {listed_briefly(standing, most=12)}.")
    return LeftBehind([one.id for one in left], [one.id for one in discarded])


def leave_behind(play: Play[Any], left: LeftBehind) -> None:
    """Send off or discard the NPCs who stay behind as their scene ends, and announce it.

    Questions may have been settled since they were chosen. Anyone who is now gone or in a new question is passed over.
    """
    world = play.world
    leaving = [one for one in map(world.find, left.ids) if one and not open_for(play.context, [one])]
    kept = [one for one in leaving if one.id not in left.discarded]
    discarded = {one.id: one for one in leaving if one.id in left.discarded}
    tell_of(play, kept, "is left behind", "are left behind")
    tell_of(play, list(discarded.values()), "is gone for good", "are gone for good")
    world.characters = [one for one in world.characters if one.id not in discarded]
    send_off_stage(play, kept, scene_goes_on=False)


def send_off_stage(play: Play[Any], leaving: Sequence[Character], *, scene_goes_on: bool) -> None:
    """Call the game's `on_send_off`, take NPCs out of the present scene, and add them to `play.departures`.

    The table then stores them. It does not announce this, or check `why_cannot_leave`.
    """
    world, ids = play.world, {one.id for one in leaving}
    play.context.game.scene_rules.on_send_off(play, leaving, scene_goes_on=scene_goes_on)
    world.characters = [one for one in world.characters if one.id not in ids]
    play.departures += [Departure(one, texts_in(world, one), StoryTime.now(world)) for one in leaving]
