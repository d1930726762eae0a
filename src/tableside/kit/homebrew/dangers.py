"""Predicting whether some effects could put a character out of play, and warning about it on a form."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import structs

from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT
from tableside.engine.text import fold
from tableside.engine.world import id_of
from tableside.kit.game import move_rules
from tableside.kit.homebrew.amounts import MOST, value_range
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.conditions import is_met
from tableside.kit.homebrew.effect_types import Consequence, Effects
from tableside.kit.homebrew.local_values import filled_in, with_values
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.participants import EffectsOnCharacter, Participants
from tableside.kit.homebrew.secrecy import Secrets
from tableside.kit.homebrew.trait_types import Trait
from tableside.kit.random_tables.decks import cards_left
from tableside.kit.random_tables.table_types import table_named
from tableside.kit.world import AnyKitWorld

# How many moves ahead a warning looks.
_MOST_FORESEEN = 2


def worst_harm(world: AnyKitWorld, parties: Participants, what: Consequence) -> dict[str, int]:
    """Return the most harm that a consequence can do to each character, by id. The numbers may reveal secrets."""
    harm = Counter[str]()
    for applied in parties.each(world, what):
        harm[applied.recipient.id] += max(0, *value_range(applied.evaluate(world).harm))
    return harm


def worst_known_harm(world: AnyKitWorld, parties: Participants, together: Sequence[Consequence]) -> dict[str, int]:
    """Return the most harm that some consequences together can do to each character, by id, as far as players know.

    Every condition is taken to be met, and a secret amount to be the largest. Moves that follow without a roll count
    too.
    """
    harm = Counter[str]()
    for applied in (applied for what in together for applied in _at_worst(world, parties, what)):
        harm[applied.recipient.id] += max(0, *applied.known_ranges(world)["harm"])
    return harm


def warn_of_harm(form: Form[Any], harm: dict[str, int]) -> None:
    """Warn on the form about each character whom some harm could put out of play. `harm` is keyed by id.

    Characters whose numbers are hidden from the sender are skipped.
    """
    for recipient, amount in ((form.world.character(id), amount) for id, amount in harm.items() if form.is_shown):
        if form.knows_numbers(recipient) and (
            warning := move_rules(form.context).harm_warning(form.world, recipient, amount)
        ):
            form.warn(warning)


def who_could_go_out(
    world: AnyKitWorld, parties: Participants, possible: Sequence[Consequence]
) -> Iterator[tuple[KitCharacter, str]]:
    """Yield (character, trait name) for each character whom one of the consequences could give an `out` trait.

    The trait may be given directly, by a public counter or a stat that runs out, or by a trait that watches for harm.
    Characters whose numbers are hidden are included, and a pair can come more than once.
    """
    library = world.library
    affected = (one for what in possible for one in _at_worst(world, parties, what))
    for applied in affected if library.once(_has_outs) else ():
        recipient, ranges = applied.recipient, applied.known_ranges(world)
        following = [applied.effects, *world.effects_of_harm(recipient, ranges["harm"][1])]
        following += _watching_for_harm(world, recipient, applied.other, *ranges["harm"])
        for name in applied.effects.change:
            if (bound := world.find_counter(recipient, name)) is None:
                following += world.effects_of_change(recipient, name, ranges[name][0])
            elif not (bound.counter.secret or bound.owner):
                ends = {bound.counter.bounded(bound.value + by) for by in ranges[name] if by}
                following += map(bound.counter.at, ends if bound.counter.again else ends - {bound.value})
        given = recipient.missing_traits([name for one in following for name in one.give])
        yield from ((recipient, one.name) for one in library.named(Trait, given) if one.out)


def _watching_for_harm(
    world: AnyKitWorld, victim: KitCharacter, by: KitCharacter | None, least: int, most: int
) -> Iterator[Effects]:
    """Yield the effects of each trait that some amount of harm in a range would set off, and that gives a trait.

    A condition that depends on a secret is taken to be met.
    """
    for source in victim.rule_sources() if most > 0 else ():
        for one in (one for one in source.events if one.comes_last and one.you.give):
            amounts = range(max(1, least), min(most, world.most_at_once) + 1)
            conditions = (filled_in(one.needs, {RESULT: amount}) for amount in amounts)
            look_up = world.look_up(victim, by)
            if Secrets(world, victim, by).are_in(one.needs) or any(is_met(each, look_up) for each in conditions):
                yield one.you


def possible_from(world: AnyKitWorld, move: OwnMove) -> list[Consequence]:
    """Return a move's unconditional effects, and each of its results and their choices, before its roll has been built.

    A result that uses the dice comes twice, at its lowest and at its highest. The move's own `choices` are left out.
    """
    possible = [move.unconditional_effects()]
    for result in move.results:
        # The dice are not known yet, so try both extremes. They differ only if the result uses them.
        names = [RESULT, *move.local_names(world.library)]
        lowest, highest = (with_values(result, dict.fromkeys(names, end)) for end in (-MOST, MOST))
        possible += lowest.consequences()
        possible += highest.consequences() if highest != lowest else []
    return possible


def could_put_out(world: AnyKitWorld, parties: Participants, possible: Sequence[Consequence]) -> bool:
    """Whether any one of the `possible` consequences could put `parties.you`, or one of the party, out of play."""
    harm = (worst_known_harm(world, parties, [what]) for what in possible)
    harmed = [(world.character(id), most) for each in harm for id, most in each.items()]
    at_risk = [one for one, most in harmed if world.is_deadly_harm(one, most)]
    at_risk += [one for one, _ in who_could_go_out(world, parties, possible)]
    return any(one.id == parties.you or world.is_party(one) for one in at_risk)


def _at_worst(
    world: AnyKitWorld, parties: Participants, what: Consequence, seen: tuple[str, ...] = ()
) -> Iterator[EffectsOnCharacter]:
    """Yield all the effects that a consequence could have, taking every condition to be met.

    That includes the moves that it leads to without a roll, up to two moves ahead. `seen` names those already followed.
    """
    for applied in parties.each(world, what, at_worst=True):
        yield applied
        for move in world.library.named(OwnMove, applied.effects.then if len(seen) < _MOST_FORESEEN else ()):
            if not (move.results or move.name in seen):
                following = Participants(applied.recipient.id, id_of(applied.other))
                yield from _at_worst(world, following, move.unconditional_effects(), (*seen, move.name))


def _has_outs(library: Library) -> bool:
    """Whether any trait in the library puts a character out of action."""
    return any(one.out for one in library.all(Trait))


def warn_of_dangers(form: Form[Any], parties: Participants, possible: Sequence[Consequence]) -> None:
    """Warn on the form about each character whom any one of the `possible` consequences could put out of play.

    That includes the rows of the tables that they roll on, and it also warns of an empty deck. Characters whose numbers
    are hidden from the sender are skipped.
    """
    if not form.is_shown:
        return
    for what in possible:
        _warn_of_tables(form, parties, what)
        warn_of_harm(form, worst_known_harm(form.world, parties, [what]))
    for recipient, name in who_could_go_out(form.world, parties, possible):
        if form.knows_numbers(recipient):
            form.warn(f"{recipient.name} could become {name}.")


def _warn_of_tables(form: Form[Any], parties: Participants, what: Consequence) -> None:
    """Warn of an empty deck that a consequence would draw from, and of the dangers in its tables' rows.

    Tables that are secret from the sender are left out, and so are the tables that those rows roll on in turn.
    """
    for applied in parties.each(form.world, what) if any(one.roll_on for one in what.effects()) else ():
        only = set(map(fold, applied.effects.cards))
        tables = (table_named(form.library, name) for name in applied.effects.roll_on)
        for table in (one for one in tables if one and (form.seat.gm or not one.secret)):
            if (
                table.deck
                and table.name not in applied.effects.shuffle
                and not cards_left(form.world, table, form.seat)
            ):
                form.warn(f"{table.name} has no cards left, so none can be drawn.")
            rows = [
                Consequence(
                    text="", you=structs.replace(row.you, roll_on=[]), party=structs.replace(row.party, roll_on=[])
                )
                for row in table.rows
                if (row.you or row.party) and (not only or fold(row.card_name) in only)
            ]
            warn_of_dangers(form, Participants(applied.recipient.id, source=table.name), rows)
