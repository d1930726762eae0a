"""Showing, on a roll's form, the results that the roller's traits could add to it."""

import threading
from typing import Any

from cachetools import LRUCache, cached
from msgspec import structs

from tableside.engine.encoding import to_json
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.rolls import Band, Roll
from tableside.engine.text import fold
from tableside.engine.world import id_of
from tableside.kit.game import move_rules
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.dangers import warn_of_dangers
from tableside.kit.homebrew.effect_types import NOTHING, Result
from tableside.kit.homebrew.effect_wording import consequence_in_words
from tableside.kit.homebrew.events import added_results
from tableside.kit.homebrew.move_rules import MoveRules
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.pack_terms import ANY
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.roll_wording import totals_in_words
from tableside.kit.homebrew.rule_types import AddedResult
from tableside.kit.homebrew.secrecy import Secrets, library_for_wording
from tableside.kit.homebrew.secret_wording import HIDDEN_CONDITION
from tableside.kit.homebrew.usage_terms import Promised
from tableside.kit.homebrew.wording import with_terms

_RESULTS_CACHED = 256


def read_optional_target(form: Form[Any], roller: KitCharacter, likely: list[KitCharacter]) -> KitCharacter | None:
    """Ask for a target, or for nobody, when only the roller's traits need one. Return the character or None.

    Anyone else in play can be picked, unless they have an unanswered question from an earlier scene. The default is the
    first of `likely` who can be picked.
    """
    world = form.world
    others = {one.id: one for one in [*likely, *world.in_play()] if one is not roller}
    default = next((one for one in likely if not why_behind(world, one)), None)
    return form.maybe(
        "target",
        "Target",
        others.values(),
        nothing="Nobody",
        default=default,
        why_not=lambda one: why_behind(world, one),
        firm=True,
    )


def _read_missing_target(form: Form[Any], roller: KitCharacter, roll: Roll) -> None:
    """Ask for an optional target and set it on the roll, if the roll has none and one of its added results needs one.

    Nothing is asked if the form already has a field called "target".
    """
    if roll.target or any(field.name == "target" for field in form.fields):
        return
    for _, added in added_results(roller, roll):
        if _needs_target(move_rules(form.context), added):
            world, is_helpful = form.world, _as_move(added).is_helpful("target", form.library)
            likely = world.friends_of(roller) if is_helpful else world.foes_of(roller)
            # Picking a lock should not start out aimed at someone, only because a result is on every roll.
            is_general = fold(ANY) in map(fold, added.on)
            roll.target = id_of(read_optional_target(form, roller, [] if is_general else list(likely)))
            return


def _as_move(added: AddedResult) -> OwnMove:
    """Return a nameless move whose only result is this one."""
    return OwnMove(name="", needs=added.needs, results=[added])


@cached(LRUCache(_RESULTS_CACHED), key=lambda game, added: (type(game), to_json(added)), lock=threading.Lock())
def _needs_target(game: MoveRules[Any], added: AddedResult) -> bool:
    """Whether an added result needs a target. It is cached, because every roll asks."""
    return game.needs_target(_as_move(added))


def _chance_in_words(roll: Roll, added: AddedResult, band: Band) -> str:
    """Return the chance of an added result, such as "28% chance". It depends on the total, and not the margin."""
    above = [] if added.at_most is None else [Band("over", added.at_most + 1)]
    plain = structs.replace(roll, bands=[*above, band, Band("under")], versus=None, fumble=None, mark=None)
    found = next(chance for chance in plain.chances() if chance.name == band.name)
    return f"{'' if found.exactly else 'about '}{found.chance:.0%} chance"


def _without_target(result: Result) -> Result:
    """Return a copy of a result without its effects on the target."""
    choices = [structs.replace(choice, target=NOTHING) for choice in result.choices]
    return structs.replace(result, target=NOTHING, choices=choices)


def show_added_results(form: Form[Any], roll: Roll) -> None:
    """Show each result that the roller's traits could add to a roll, with its chance and any dangers.

    If one needs a target and the roll has none, this asks for one and sets `roll.target`. Nothing is shown unless the
    sender plays the roller, and a result is left out if players can see that its terms are not met.
    """
    world, roller = form.world, form.world.find(roll.by)
    if roller is None or not form.plays(roller) or not any(added_results(roller, roll)):
        return
    _read_missing_target(form, roller, roll)
    if not form.is_shown:
        return
    target, words = world.find(roll.target), library_for_wording(form.library, roller, is_gm=form.seat.gm)
    look_up = world.look_up(roller, target)
    for terms, added in added_results(roller, roll):
        known, hidden = terms.split(Secrets(world, roller, target))
        if known.why_not(world, look_up, Promised(int)):
            continue
        band = Band("in", added.at_least, showing=added.faces(look_up))
        chance = "" if roll.hides_odds else _chance_in_words(roll, added, band)
        remarks = list(filter(None, [chance, hidden.needs and HIDDEN_CONDITION]))
        lead = with_terms(f"{terms.name}, on {totals_in_words(added)}", remarks)
        form.note(consequence_in_words(added if target else _without_target(added), words, lead=lead))
        warn_of_dangers(form, Participants(roller.id, roll.target), added.consequences())
