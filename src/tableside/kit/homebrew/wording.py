"""Describing traits, moves and counters in plain English, with their bonuses, reactions and costs.

Sheets, forms and the rules page show these descriptions. See also `effect_wording` and `roll_wording`.
"""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from tableside.engine.library import Library
from tableside.engine.rolls import RESULT
from tableside.engine.text import counted, listed, sentence
from tableside.kit.homebrew.asking import range_in_words
from tableside.kit.homebrew.effect_types import Uses
from tableside.kit.homebrew.effect_wording import (
    WHOM,
    as_sentence,
    as_sentences,
    choices_in_words,
    consequence_in_words,
    effects_in_words,
)
from tableside.kit.homebrew.formula_wording import amount_in_words, plain_amount, points_in_words, split_sign
from tableside.kit.homebrew.learning_types import learning_in_words
from tableside.kit.homebrew.local_values import without_at_signs
from tableside.kit.homebrew.named_types import plain_name
from tableside.kit.homebrew.pack_terms import ANY, words_of
from tableside.kit.homebrew.roll_wording import roll_in_words, totals_in_words
from tableside.kit.homebrew.secret_wording import if_in_words, is_kept_from_reader, without_secret_names

if TYPE_CHECKING:
    from tableside.kit.homebrew.counter_types import OwnCounter
    from tableside.kit.homebrew.move_types import OwnMove
    from tableside.kit.homebrew.rule_types import Bonus, Reaction
    from tableside.kit.homebrew.trait_types import RuleSource, Trait, Until


EVENTS = {
    "rolled": "You have rolled, and the result does not count yet",
    "miss": "You roll a miss",
    "success": "You roll anything but a miss",
    "harm": "You are about to be harmed",
    "harmed": "You are harmed",
    "turn": "Your turn begins",
    "scene": "A scene begins",
    "session": "A session begins",
    "rest": "You rest",
}
UNTIL: "dict[Until, str]" = {
    "roll": "For one roll",
    "turn": "Until the end of your next turn",
    "scene": "For the scene",
    "session": "For the session",
    "rest": "Until a rest",
}
RESETS = {"turn": "Each turn", "scene": "Each scene", "session": "Each session", "rest": "After a rest"}
_USED_BY = {"allies": "your allies can use it too", "foes": "only your foes can use it", "anyone": "anyone can use it"}
_OTHERS = {"allies": "an ally", "foes": "a foe"}


def cost_in_words(cost: Mapping[str, int | str]) -> str:
    """Format a cost, such as "1 Omen and 2 Hold"."""
    return listed(points_in_words(amount, plain_name(name)) for name, amount in cost.items())


def uses_in_words(uses: Uses) -> str:
    """Format a limit on uses, such as "once a scene"."""
    times = {1: "once", 2: "twice"}.get(uses.most, f"{uses.most} times")
    return f"{times} between rests" if uses.per == "rest" else f"{times} a {uses.per}"


def terms_in_words(needs: str, cost: Mapping[str, int | str], uses: Uses | None, library: Library) -> list[str]:
    """Return a phrase each for a condition, a cost and a limit on uses, if present. Secret counters are not named."""
    known = {name: amount for name, amount in cost.items() if not is_kept_from_reader(library, name)}
    terms = [
        needs and f"only {if_in_words(needs, library)}",
        known and f"costs {cost_in_words(known)}",
        known != cost and "has a hidden cost",
        uses and uses_in_words(uses),
    ]
    return [str(one) for one in terms if one]


def with_terms(words: str, terms: list[str]) -> str:
    """Add the phrases from `terms_in_words` to some words, in brackets."""
    return f"{words} ({'; '.join(terms)})" if terms else words


def gain_in_words(bonus: "Bonus", library: Library) -> str:
    """Describe what a bonus gives, such as "+1 and advantage", without saying where or when it applies."""
    words = words_of(library)
    gains = [
        bonus.add and amount_in_words(without_secret_names(bonus.add, library)),
        bonus.advantage and words.advantage,
        bonus.disadvantage and words.disadvantage,
        bonus.stat and f"use {library.called(bonus.stat)} as the stat",
    ]
    return listed(str(one) for one in gains if one)


def bonus_in_words(bonus: "Bonus", library: Library) -> str:
    """Describe a bonus in one sentence. Return an empty string for a bonus that is only partly written."""
    if not (bonus.on and gain_in_words(bonus, library)):
        return ""
    is_on_numbers = all(library.lookup(("numbers",), name) for name in bonus.on)
    link, conjunction = ("to", "and") if is_on_numbers else ("on", "or")
    phrases = (getattr(library.lookup(("numbers",), name), "phrase", "") or name for name in bonus.on)
    on = listed(("any roll" if phrase == ANY else phrase for phrase in phrases), conjunction)
    who = "your allies in the scene get" if bonus.whose == "allies" else ""
    whole = " ".join(filter(None, [who, gain_in_words(bonus, library), link, on, bonus.when]))
    terms = [*terms_in_words(bonus.needs, bonus.cost, bonus.uses, library), *_one_of_in_words(bonus.one_of)]
    return as_sentence(with_terms(whole, terms))


def _one_of_in_words(label: str) -> list[str]:
    """Return the phrase for a `one_of` label in a list, or an empty list if there is no label."""
    return [f"one {label} at a time"] if label else []


def terms_of_move(move: "OwnMove", library: Library) -> str:
    """Describe a move's condition, cost and limit, or return "" if it has none."""
    return as_sentences(terms_in_words(move.needs, move.cost, move.uses, library))


def move_in_words(move: "OwnMove", library: Library) -> Iterator[str]:
    """Yield the sentences that describe a move's rules. They follow the move's own text.

    Some can be empty, and the line for each result starts with a newline.
    """
    yield from _requirements_in_words(move)
    rolled = move.as_rolled(library)
    if move.dice or move.rolls or move.total or move.stat or move.has_margin:
        has_dice = bool(move.dice or move.rolls or move.total)
        how = roll_in_words(rolled, move.stat, move.resist, library, has_dice=has_dice)
    else:
        how = ""
    move, rolled = (without_at_signs(one, move.local_names(library)) for one in (move, rolled))
    yield from (f"Choose {name}, {range_in_words(written)}." for name, written in move.ask.items())
    yield terms_of_move(move, library)
    yield how
    if move.group:
        yield f"Your allies can roll with you, and the {move.group} result counts."
    yield unconditional_effects_in_words(move, library)
    if move.choices:
        yield choices_in_words(move.choices, move.pick, library)
    yield from (f"\n{case}" for case in cases_in_words(rolled, library))


def unconditional_effects_in_words(move: "OwnMove", library: Library) -> str:
    """Describe the effects that a move always has, or return "" if it has none."""
    lead = "Whatever you roll" if move.results else ""
    return consequence_in_words(move.unconditional_effects(), library, with_text=False, lead=lead)


def cases_in_words(move: "OwnMove", library: Library) -> Iterator[str]:
    """Yield a line for each of a move's results, starting with the rolls that give it."""
    for words, result in move.cases():
        when = f"{result.name} ({words[0].lower()}{words[1:]})" if result.name not in ("", words) else words
        when += f", {if_in_words(result.needs, library)}" if result.needs else ""
        yield f"{when}: {consequence_in_words(result, library)}"


def lasting_in_words(trait: "Trait", turns: int | None = None) -> str:
    """Describe how long a trait lasts, or return "" if it is permanent.

    `turns` is the number of turns left, or None for the trait's full duration.
    """
    turns = trait.turns if turns is None else turns
    if trait.until == "turn" and turns != 1:
        return f"for {counted(turns, 'turn')}" if turns else "until the end of this turn"
    return UNTIL[trait.until].lower() if trait.until else ""


def own_rules_in_words(rule_source: "RuleSource", library: Library) -> Iterator[str]:
    """Yield sentences for an entry's own bonuses, added results and events, and for `out`. Some can be empty.

    What it grants is left out.
    """
    if getattr(rule_source, "out", False):
        yield "You cannot take turns or make moves."
    yield from (bonus_in_words(one, library) for one in rule_source.bonuses)
    for result in rule_source.results:
        on = listed(("any roll" if name == ANY else name for name in result.on), "or")
        terms = terms_in_words(result.needs, {}, result.uses, library)
        yield consequence_in_words(
            result, library, lead=with_terms(f"When you get {totals_in_words(result)} on {on}", terms)
        )
    own_names = rule_source.local_names(library)
    yield from (reaction_in_words(without_at_signs(one, own_names), library) for one in rule_source.events)


def change_by_reaction_in_words(reaction: "Reaction", library: Library) -> str:
    """Describe what a reaction does to a roll or to harm, such as "add 2" or "reduce the harm by 1d4"."""
    is_less, amount = split_sign(without_secret_names(reaction.add, library))
    if reaction.on == "harm":
        by = [f"{'reduce' if is_less else 'increase'} the harm by {plain_amount(amount)}"] if reaction.add else []
        return listed(by + [f"take {'it' if by else 'the harm'} in their place"] * reaction.instead)
    adding = [f"{'subtract' if is_less else 'add'} {plain_amount(amount)}"] if reaction.add else []
    return listed(["roll again" if reaction.whose == "yours" else "have them roll again"] * reaction.reroll + adding)


def reaction_in_words(reaction: "Reaction", library: Library) -> str:
    """Describe a trait's reaction or triggered effect in sentences."""
    if reaction.on == "harm":
        reaction = without_at_signs(reaction, [RESULT], "that_harm")
    after = f"After you roll {listed(reaction.to, 'or')}".strip()
    when = {"miss": "On a miss", "rolled": after}.get(reaction.on) or f"When {EVENTS[reaction.on].lower()}"
    if other := _OTHERS.get(reaction.whose):
        when = when.replace("you roll", f"{other} rolls").replace("you are", f"{other} is")
    terms = terms_in_words(reaction.needs, reaction.cost, reaction.uses, library)
    terms += [*_one_of_in_words(reaction.one_of), *filter(None, [_USED_BY.get(reaction.used_by)])]
    if not reaction.changes_something:
        when += f", if you choose “{reaction.offer}”" if reaction.offer else ""
        return consequence_in_words(reaction, library, lead=with_terms(when, terms))
    change = f"{when}, {'you may ' * bool(reaction.offer)}{change_by_reaction_in_words(reaction, library)}"
    parts = [reaction.offer and f"{reaction.offer}:", sentence(with_terms(change, terms))]
    return " ".join(filter(None, [*parts, consequence_in_words(reaction, library)]))


def rules_of_source_in_words(rule_source: "RuleSource", library: Library) -> Iterator[str]:
    """Yield sentences for an entry's own rules, and one that names its traits, moves and public counters."""
    yield from own_rules_in_words(rule_source, library)
    secret = {one.name for one in rule_source.carried.counters if one.secret}
    counters = [name for name in rule_source.counters if name not in secret]
    kinds = {"trait": rule_source.traits, "move": rule_source.moves, "counter": counters}
    brought = [
        f"the {kind}{'s' * (len(names) > 1)} {listed(name or '…' for name in names)}"
        for kind, names in kinds.items()
        if names
    ]
    if brought:
        yield f"Comes with {', plus '.join(brought)}."


def terms_of_trait(trait: "Trait") -> Iterator[str]:
    """Yield sentences for what a trait requires, what it replaces, how it is learned, and how long it lasts."""
    yield from _requirements_in_words(trait)
    if trait.until:
        yield f"Lasts {lasting_in_words(trait)}."


def _requirements_in_words(thing: "Trait | OwnMove") -> Iterator[str]:
    """Yield sentences for what a trait or a move requires, what it replaces, and how it is learned."""
    if thing.requires:
        yield f"Requires {listed(thing.requires)}."
    if thing.replaces:
        yield f"Replaces {listed(thing.replaces)}."
    yield from learning_in_words(thing)


def counter_in_words(counter: "OwnCounter", library: Library) -> Iterator[str]:
    """Yield sentences for a counter's secrecy, range, start and reset, and for its effects. Some can be empty."""
    if counter.secret:
        yield "Only the GM sees it."
    if counter.most is not None:
        yield f"Goes from {counter.least} to {plain_amount(counter.most)}."
    if counter.start and not counter.reset:
        yield f"Starts at {plain_amount(counter.start)}."
    if counter.reset:
        yield f"Resets to {plain_amount(counter.start or counter.first)} {RESETS[counter.reset].lower()}."
    counter = without_at_signs(counter, counter.local_names(library))
    whom = WHOM["you" if counter.of == "character" else "party"]
    yield effects_in_words(counter.full, library, whom, "When it is full")
    yield effects_in_words(counter.empty, library, whom, "When it is empty")
    if counter.again:
        yield "That happens again whenever a change would take it further."
