"""Finding which of the packs' moves a character has, and whether they can afford each now."""

from functools import partial

from tableside.engine.keys import within
from tableside.engine.library import Library
from tableside.engine.repeats import same_for_equal
from tableside.engine.text import fold
from tableside.kit.homebrew.amounts import LookUp, names_target
from tableside.kit.homebrew.asking import range_in_words, range_now
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.effect_types import cost_now
from tableside.kit.homebrew.gear_counts import gear_named
from tableside.kit.homebrew.local_values import with_values
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.named_types import kind_named
from tableside.kit.homebrew.pack_terms import shared_counter_names
from tableside.kit.homebrew.secrecy import Secrets
from tableside.kit.homebrew.trait_types import RuleSource
from tableside.kit.homebrew.usage_terms import Promised, UsageTerms
from tableside.kit.homebrew.which_copy import why_not_with_any_copy
from tableside.kit.world import AnyKitWorld


def _common_moves(library: Library) -> list[OwnMove]:
    """Return the moves that no entry grants and that have no tags and are not marked `held` or `secret`.

    Anyone who meets such a move's `requires` has it.
    """
    rule_sources = (inner for entry in library.entries for inner in within(entry) if isinstance(inner, RuleSource))
    brought = {fold(name) for rule_source in rule_sources for name in rule_source.moves}
    return [
        one for one in library.all(OwnMove) if not (one.held or one.secret or one.tags or fold(one.name) in brought)
    ]


def is_common_move(library: Library, move: OwnMove) -> bool:
    """Whether characters have this move without a playbook, a trait or gear granting it."""
    return any(one.name == move.name for one in library.once(_common_moves))


def _has_the_counters(library: Library, own: set[str], move: OwnMove) -> bool:
    """Whether a character has the counters that a move costs. `own` holds the names of their counters.

    Clocks, secret counters and the counters of named copies are assumed to be there.
    """
    return all(
        one.name in own or one.of != "character" or one.secret or kind_named(library, one.name)
        for one in library.named(OwnCounter, move.cost)
    )


def _knows_the_gear(library: Library, character: KitCharacter, move: OwnMove) -> bool:
    """Whether a character has all the secret gear that a move costs."""
    gear = filter(None, (gear_named(library, name) for name in move.cost))
    return all(character.quantity_of(one.name) for one in gear if getattr(one, "secret", False))


def moves_of(library: Library, character: KitCharacter, *, only_own: bool = False) -> list[OwnMove]:
    """Return the moves that a character has: those that they are granted or have learned, and the common ones.

    A move is left out if they lack what it requires or another of their moves replaces it, and a common move if they
    lack a counter or secret gear that it costs. `only_own` also leaves out the common moves that have no `requires`,
    as is always done for a shared sheet.
    """
    return list(moves_by_name(character, library, only_own).values())


@same_for_equal()
def moves_by_name(character: KitCharacter, library: Library, only_own: bool) -> dict[str, OwnMove]:
    """Return a character's granted, learned and common moves, by folded name.

    A move is left out if they lack what it requires or another replaces it, and a common move if they lack a counter or
    secret gear that it costs. With `only_own`, or on a shared sheet, so are the common moves with no `requires`.
    """
    common = [one for one in library.once(_common_moves) if one.requires or not (only_own or character.shared)]
    rule_sources = character.rule_sources()
    if any(one.cost for one in common):
        own = {bound.counter.name for bound in character.bound_counters(rule_sources)}
        own |= library.once(shared_counter_names) if character.hero else set()
        common = [
            one
            for one in common
            if not one.cost or (_has_the_counters(library, own, one) and _knows_the_gear(library, character, one))
        ]
    moves = [
        *(move for rule_source in rule_sources for move in rule_source.carried.moves),
        *character.learned_moves,
        *common,
    ]
    missing = set(character.missing_traits([name for one in moves for name in one.requires]))
    moves = [one for one in moves if missing.isdisjoint(one.requires)]
    found: dict[str, OwnMove] = {}
    for move in moves:
        found.setdefault(fold(move.name), move)
    replaced = {fold(name) for move in moves for name in move.replaces}
    return {name: move for name, move in found.items() if name not in replaced}


def move_named(library: Library, character: KitCharacter, name: str) -> OwnMove | None:
    """Return the character's own copy of the named move, or None if they do not have it."""
    return moves_by_name(character, library, False).get(fold(name))


def terms_of(character: KitCharacter, move: OwnMove, look_up: LookUp) -> UsageTerms:
    """Return the condition, cost and limit on uses that a character must meet to make a move."""
    return UsageTerms(character, move.name, f"{move.name} move", move.needs, cost_now(move.cost, look_up), move.uses)


def why_not_now(
    world: AnyKitWorld, character: KitCharacter, move: OwnMove, look_up: LookUp, target: KitCharacter | None = None
) -> str | None:
    """Return the reason why a character cannot afford or use a move now, or None. They need not have the move.

    Terms that depend on a secret are not checked, and nor are those about a target unless one is given. A number that
    the move asks for is at its lowest. If the move is about a named copy, any of them will do.
    """
    return why_not_with_any_copy(
        world.library, character, move, partial(why_terms_unmet, world, character, look_up, target=target)
    )


def why_terms_unmet(
    world: AnyKitWorld, character: KitCharacter, look_up: LookUp, move: OwnMove, target: KitCharacter | None = None
) -> str | None:
    """Return why a move's public condition, cost or limit on uses stops a character now, or None.

    A condition about a target is checked only if one is given, and each number that the move asks for is at its lowest.
    Unlike `why_not_now`, this does not choose a named copy.
    """
    for name in move.ask:
        if not (allowed := range_now(move.ask[name], look_up)):
            return f"{move.name} asks for a number {range_in_words(move.ask[name])}, and there is none."
        move = with_values(move, {name: allowed.start})
    if not (move.needs or move.cost or move.uses):
        return None
    terms = terms_of(character, move, look_up)._replace(
        needs="" if target is None and names_target(move.needs) else move.needs
    )
    return terms.split(Secrets(world, character, target))[0].why_not(world, look_up, Promised(int))
