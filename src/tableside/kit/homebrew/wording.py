"""Describing homebrew rules in plain English, for sheets, forms and the rules page."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from msgspec import structs

from tableside.engine.content import TABLES, Content, Feature
from tableside.engine.keys import AT_NAME, GEAR, NAMED_IN_AMOUNTS, at_name
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT
from tableside.engine.secret_entries import SECRETS_LEFT_OUT
from tableside.engine.text import capital, counted, listed, sentence
from tableside.kit.homebrew.amounts import STAT, name_key, refers_to
from tableside.kit.homebrew.asking import range_in_words
from tableside.kit.homebrew.effect_types import (
    CORE_EFFECTS,
    GIVEN,
    PARTIES,
    Choice,
    Consequence,
    Effects,
    Result,
    Uses,
    given_entry,
)
from tableside.kit.homebrew.formula_wording import (
    amount_in_words,
    dice_in_words,
    needs_in_words,
    new_value_in_words,
    plain_amount,
    points_in_words,
    quantity_in_words,
    split_sign,
)
from tableside.kit.homebrew.learning_types import learning_in_words
from tableside.kit.homebrew.local_values import without_at_signs
from tableside.kit.homebrew.named_rolls import names_read_by_die
from tableside.kit.homebrew.named_types import RANK, is_many, plain_name
from tableside.kit.homebrew.pack_terms import ANY, bundle_of, is_secret_counter, shared_counter_names, words_of
from tableside.kit.homebrew.roll_keys import RollKeys

if TYPE_CHECKING:
    from tableside.kit.homebrew.move_types import OwnMove
    from tableside.kit.homebrew.trait_types import AddedResult, Bonus, OwnCounter, Reaction, RuleSource, Trait, Until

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
HIDDEN_CONDITION = "only if a hidden condition is met"
HIDDEN_BONUS = "a hidden modifier"
HIDDEN_THING = "something hidden"
_SECRETS_TOLD = Feature(name="secrets told")
WHOM = {"you": "you", "target": "the target", "targets": "each target", "party": "each hero"}
_USED_BY = {"allies": "your allies can use it too", "foes": "only your foes can use it", "anyone": "anyone can use it"}
_OTHERS = {"allies": "an ally", "foes": "a foe"}
_HOW_MANY = {1: "one", 2: "two", 3: "three"}


def cost_in_words(cost: Mapping[str, int | str]) -> str:
    """Format a cost, such as "1 Omen and 2 Hold"."""
    return listed(points_in_words(amount, plain_name(name)) for name, amount in cost.items())


def uses_in_words(uses: Uses) -> str:
    """Format a limit on uses, such as "once a scene"."""
    times = {1: "once", 2: "twice"}.get(uses.most, f"{uses.most} times")
    return f"{times} between rests" if uses.per == "rest" else f"{times} a {uses.per}"


def _if_in_words(needs: str, library: Library) -> str:
    """Describe a condition, such as "if Ammo is at least 1", unless it names something that is kept from the reader."""
    is_known = without_secret_names(needs, library) == needs
    return f"if {needs_in_words(needs)}" if is_known else HIDDEN_CONDITION.removeprefix("only ")


def terms_in_words(needs: str, cost: Mapping[str, int | str], uses: Uses | None, library: Library) -> list[str]:
    """Return a phrase each for a condition, a cost and a limit on uses, if present. Secret counters are not named."""
    known = {name: amount for name, amount in cost.items() if not _is_kept_from_reader(library, name)}
    terms = [
        needs and f"only {_if_in_words(needs, library)}",
        known and f"costs {cost_in_words(known)}",
        known != cost and "has a hidden cost",
        uses and uses_in_words(uses),
    ]
    return [str(one) for one in terms if one]


def with_terms(words: str, terms: list[str]) -> str:
    """Add the phrases from `terms_in_words` to some words, in brackets."""
    return f"{words} ({'; '.join(terms)})" if terms else words


def _as_sentence(words: str) -> str:
    """Turn a phrase into a sentence, with a capital letter and a full stop."""
    return sentence(capital(words))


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
    return _as_sentence(with_terms(whole, terms))


def _one_of_in_words(label: str) -> list[str]:
    """Return the phrase for a `one_of` label in a list, or an empty list if there is no label."""
    return [f"one {label} at a time"] if label else []


def for_the_gm(library: Library) -> Library:
    """Return a copy of the library whose descriptions name secret counters, gear and tables."""
    return Library([*library.written, _SECRETS_TOLD])


def _is_kept_from_reader(library: Library, name: str) -> bool:
    """Whether a description must hide this name: it is a secret counter, or is missing from the players' library.

    Nothing is hidden if the library comes from `for_the_gm`.
    """
    if is_for_the_gm(library):
        return False
    if found := library.lookup(NAMED_IN_AMOUNTS, plain_name(name)):
        return is_secret_counter(found)
    return name_key(name) != RANK and library.find(Feature, SECRETS_LEFT_OUT.name) is not None


def without_secret_names(amount: int | str, library: Library) -> int | str:
    """Return the amount with each name that the reader may not know replaced by "@something_hidden"."""
    if isinstance(amount, int):
        return amount
    return AT_NAME.sub(lambda at: "@something_hidden" if _is_kept_from_reader(library, at[2]) else at[0], amount)


def _is_clock(library: Library, name: str) -> bool:
    """Whether a counter is on nobody's own sheet, because it is a clock or belongs to a shared sheet."""
    is_shared = name in library.once(shared_counter_names)
    return is_shared or getattr(library.lookup(("counters",), name), "of", "character") != "character"


def _is_unfound(library: Library, entry: Content | None) -> bool:
    """Whether an entry is gear that is secret from the reader."""
    return bool(entry and entry.topic == GEAR and getattr(entry, "secret", False)) and not is_for_the_gm(library)


def _given_in_words(library: Library, name: str, quantity: int = 0) -> str:
    """Describe what `give` or `take` names, or return "something hidden" if it is secret from the reader.

    Gear comes with a `quantity`, which by default is its whole bundle.
    """
    entry = given_entry(library, name)
    if _is_unfound(library, entry) or (entry is None and library.find(Feature, SECRETS_LEFT_OUT.name)):
        return HIDDEN_THING
    return points_in_words(quantity or bundle_of(entry), name) if entry and entry.topic == GEAR else name


def _verb_phrases(effects: Effects, library: Library, whose: str) -> Iterator[str]:
    """Yield a phrase for each effect on one character, such as "gain 1 Omen". `whose` is "your" or "their".

    Changes to clocks, to shared sheets and to counters that are secret from the reader are left out.
    """
    for name in CORE_EFFECTS:
        if amount := getattr(effects, name):
            verb, _, noun = getattr(words_of(library), name).partition(" {} ")
            yield f"{verb} {quantity_in_words(amount, noun.format(s='' if str(amount) == '1' else 's'))}"
    new = [name for name in effects.give if is_many(library.lookup(GIVEN, name))]
    yield from (f"gain a new {name}" for name in new)
    for name, change in zip(map(plain_name, effects.change), effects.change.values(), strict=True):
        if not (_is_kept_from_reader(library, name) or _is_clock(library, name)):
            is_loss, amount = split_sign(change)
            entry = library.lookup(("counters", "scores", GEAR), name)
            describe = points_in_words if entry and entry.topic in ("counters", GEAR) else quantity_in_words
            what = HIDDEN_THING if _is_unfound(library, entry) else describe(amount, name)
            value = new_value_in_words(name, change) if whose == "your" and what != HIDDEN_THING else ""
            yield f"set {name} to {value}" if value else f"{'lose' if is_loss else 'gain'} {what}"
    yield from (f"gain {_given_in_words(library, name)}" for name in effects.give if name not in new)
    yield from (f"lose {_given_in_words(library, plain_name(name), 1)}" for name in effects.take)
    if effects.next:
        yield f"get {amount_in_words(effects.next)} on {whose} next roll"
    yield from table_effects_in_words(effects, library)
    yield from (f"make the move {name}" for name in effects.then)
    if effects.learn:
        yield effects.learn.in_words()


def is_for_the_gm(library: Library) -> bool:
    """Whether descriptions that are made from a library may name secrets."""
    return library.find(Feature, _SECRETS_TOLD.name) is not None


def table_for_reader(library: Library, name: str) -> tuple[str, bool]:
    """Return a random table's name for a description, and whether it is a deck.

    A table that is missing, or is secret from the library's reader, is "a hidden table" and never a deck.
    """
    table = library.lookup((TABLES,), name)
    if table is None or (getattr(table, "secret", False) and not is_for_the_gm(library)):
        return "a hidden table", False
    return table.name, getattr(table, "deck", False)


def table_effects_in_words(effects: Effects, library: Library) -> Iterator[str]:
    """Yield a phrase for each deck that some effects shuffle, and for each table that they roll on."""
    for name, is_deck in (table_for_reader(library, name) for name in effects.shuffle):
        yield f"shuffle {listed(effects.cards)} back into {name}" if is_deck and effects.cards else f"shuffle {name}"
    times = 1 if effects.times is None else effects.times
    for name, is_deck in (table_for_reader(library, name) for name in effects.roll_on):
        if is_deck and effects.cards and times == 1:
            yield f"draw {listed(effects.cards, 'or')} from {name}"
        elif is_deck:
            among = f", among {listed(effects.cards)}" if effects.cards else ""
            yield f"draw {'a card' if times == 1 else quantity_in_words(times, 'cards')} from {name}{among}"
        else:
            yield f"roll on {name}" if times == 1 else f"roll {quantity_in_words(times, 'times')} on {name}"


def _clauses(effects: Effects, library: Library, whom: str) -> Iterator[str]:
    """Yield a clause for what happens to `whom`, such as "the target takes 1 harm", and one for each clock that moves.

    Unless the library is the GM's version, changes to secret counters are left out and their names are hidden in
    amounts.
    """
    if effects.needs:
        clauses = listed(_clauses(structs.replace(effects, needs=""), library, whom))
        yield from [f"{_if_in_words(effects.needs, library)}, {clauses}"] if clauses else []
        return
    effects = effects.with_amounts(lambda _, amount: without_secret_names(amount, library))
    effects = structs.replace(
        effects, change={name: by for name, by in effects.change.items() if plain_amount(by) != "0"}
    )
    if phrases := list(_verb_phrases(effects, library, "your" if whom == "you" else "their")):
        yield f"{whom} {listed(one if whom == 'you' else one.replace(' ', 's ', 1) for one in phrases)}"
    for name, change in effects.change.items():
        if _is_clock(library, name) and not _is_kept_from_reader(library, name):
            is_loss, amount = split_sign(change)
            yield f"{name} goes {'down' if is_loss else 'up'} by {plain_amount(amount)}"


def _sentences(clauses: list[str], lead: str = "") -> str:
    """Make a sentence of each clause. `lead`, such as "On a miss", starts the first, which is then an instruction."""
    if lead and clauses:
        clauses = [f"{lead}, {clauses[0].removeprefix('you ')}", *clauses[1:]]
    return " ".join(map(_as_sentence, clauses))


def effects_in_words(effects: Effects, library: Library, whom: str = "you", lead: str = "") -> str:
    """Describe the effects on `whom` in sentences, such as "You gain 1 Omen." `lead` says when they happen.

    Secrets are left out unless the library comes from `for_the_gm`. With nothing to describe, the result is "".
    """
    return _sentences(list(_clauses(effects, library, whom)), lead)


def consequence_in_words(what: Consequence, library: Library, *, with_text: bool = True, lead: str = "") -> str:
    """Describe a consequence in sentences: its text, its effects and any choices. `lead` says when it happens.

    With `with_text=False`, only the effects are described.
    """
    clauses = [one for party in PARTIES for one in _clauses(getattr(what, party), library, WHOM[party])]
    if not with_text:
        return _sentences(clauses, lead)
    choices = _choices(what.choices, what.pick, library) if isinstance(what, Result) and what.choices else ""
    if clauses and not what.text:
        parts = [_sentences(clauses, lead), choices]
    else:
        parts = [
            lead and (what.text or choices) and f"{lead}:",
            what.text and sentence(what.text),
            _sentences(clauses),
            choices,
        ]
    return " ".join(filter(None, parts))


def choose_in_words(pick: int) -> str:
    """Return the instruction to make some choices, such as "Choose one"."""
    return f"Choose {_HOW_MANY.get(pick, pick)}"


def choice_in_words(choice: Choice, library: Library) -> str:
    """Describe one choice, with its effects and any condition."""
    return consequence_in_words(choice, library, lead=choice.needs and f"Only {_if_in_words(choice.needs, library)}")


def _choices(choices: list[Choice], pick: int, library: Library) -> str:
    """Describe some choices and their effects in one line, such as "Choose one: (1) Run. (2) Hide."."""
    options = (f"({number}) {choice_in_words(one, library)}" for number, one in enumerate(choices, 1))
    return f"{choose_in_words(pick)}: {' '.join(options)}"


def faces_in_words(result: Result) -> str:
    """Describe the faces that a result needs, such as "2 dice showing 6"."""
    dice = f"{result.alike} dice" if result.alike else "a die"
    return f"{dice} that match" if result.showing is None else f"{dice} showing {plain_amount(result.showing)}"


def condition_in_words(result: Result, next_up: int | None, *, is_margin: bool) -> str:
    """Describe the rolls that give a move's result, such as "7 to 9".

    `next_up` is the lowest total of the next better result, or None if this is the best. With `is_margin`, the numbers
    are margins, and a single split at 0 is called "Success" or "Failure".
    """
    least, most = result.at_least, None if next_up is None else next_up - 1
    if result.is_by_faces:
        words = faces_in_words(result)
    elif least is None and most is None:
        words = "any roll"
    else:
        words = _margins_in_words(least, most) if is_margin else _range_in_words(least, most)
    return capital(words)


def _range_in_words(least: int | None, most: int | None) -> str:
    """Describe a range that has at least one end, such as "7 to 9" or "6 or less"."""
    if least is None or most is None:
        return f"{most} or less" if least is None else f"{least} or more"
    return f"exactly {least}" if least == most else f"{least} to {most}"


def _margins_in_words(least: int | None, most: int | None) -> str:
    """Describe a range of margins that has at least one end, such as "succeed by 3 or more"."""
    if words := {(0, None): "success", (None, -1): "failure", (0, 0): "tie"}.get((least, most)):
        return words
    if least is not None and least >= 0:
        return f"succeed by {_range_in_words(least, most)}"
    if most is not None and most < 0:
        return f"fail by {_range_in_words(-most, None if least is None else -least)}"
    if least is None:
        return f"fail, or succeed by {most} or less" if most else "fail or tie"
    return f"margin of {_range_in_words(least, most)}".replace("-", "−")


def totals_in_words(result: "AddedResult") -> str:
    """Describe the rolls that give an added result, such as "12 or more"."""
    if result.is_by_faces:
        return faces_in_words(result)
    if result.at_least is None and result.at_most is None:
        return "any total"
    return _range_in_words(result.at_least, result.at_most)


def terms_of_move(move: "OwnMove", library: Library) -> str:
    """Describe a move's condition, cost and limit, or return "" if it has none."""
    return _sentences(terms_in_words(move.needs, move.cost, move.uses, library))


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
        yield _choices(move.choices, move.pick, library)
    yield from (f"\n{case}" for case in cases_in_words(rolled, library))


def unconditional_effects_in_words(move: "OwnMove", library: Library) -> str:
    """Describe the effects that a move always has, or return "" if it has none."""
    lead = "Whatever you roll" if move.results else ""
    return consequence_in_words(move.unconditional_effects(), library, with_text=False, lead=lead)


def cases_in_words(move: "OwnMove", library: Library) -> Iterator[str]:
    """Yield a line for each of a move's results, starting with the rolls that give it."""
    for words, result in move.cases():
        when = f"{result.name} ({words[0].lower()}{words[1:]})" if result.name not in ("", words) else words
        when += f", {_if_in_words(result.needs, library)}" if result.needs else ""
        yield f"{when}: {consequence_in_words(result, library)}"


def roll_in_words(keys: RollKeys, stat: str, resist: str, library: Library, *, has_dice: bool = True) -> str:
    """Describe how a roll is made, such as "Roll 2d6 + Guile against a difficulty."

    `stat` is the stat that is rolled and `resist` is the target's, and either can be "". Without `has_dice`, the dice
    are not mentioned.
    """
    adds_stat = not keys.stats_in_dice(library)
    keys = without_at_signs(keys, keys.local_names(library))
    if keys.rolls and has_dice:
        return _named_dice_in_words(keys, stat, library, adds_stat=adds_stat)
    dice, how = dice_in_words(_with_stat_named(keys.dice, stat, library)) if has_dice else ("", "")
    if keys.under:
        goal = f"at or under {stat or 'a stat'}"
        return f"Roll {dice}{how}. Try to get {goal}." if how else " ".join(filter(None, ["Roll", dice, f"{goal}."]))
    theirs = f"the target’s {resist or 'roll'}"
    against = {"difficulty": "a difficulty", "roll": theirs, "either": f"a difficulty or {theirs}", None: ""}[
        keys.against
    ]
    added = stat if adds_stat or not dice else ""
    if not (how or (dice and added and keys.pool)):
        parts = ["Roll", " + ".join(filter(None, [dice, added])), against and f"against {against}"]
        return sentence(" ".join(filter(None, parts)))
    adding = added and (f"Add a die for each point of {added}." if keys.pool else f"Add {added}.")
    return " ".join(filter(None, [f"Roll {dice}{how}.", adding, against and f"Compare the result with {against}."]))


def _with_stat_named(amount: str, stat: str, library: Library) -> str:
    """Return an amount without its secret names, and with `@stat` replaced by the stat's name, if one is given."""
    written = str(without_secret_names(amount, library))
    return AT_NAME.sub(lambda at: f"@{at_name(stat)}" if stat and refers_to(at[0], STAT) else at[0], written)


def _named_dice_in_words(keys: RollKeys, stat: str, library: Library, *, adds_stat: bool) -> str:
    """Describe a roll of named dice, and how its score is found."""
    first, by_die = next(iter(keys.rolls)), list(map(name_key, names_read_by_die(keys)))
    sets = (
        f"{name} ({''.join(dice_in_words(_with_stat_named(dice, stat, library)))})" for name, dice in keys.rolls.items()
    )
    adding = f"Add a die to {first} for each point of {stat}." if keys.pool else f"Add {stat} to {first}."
    score = plain_amount(_with_stat_named(keys.total or first, stat, library), by_die)
    parts = [f"Roll {listed(sets)}.", adding if adds_stat and stat else "", f"Your score is {score}."]
    return " ".join(filter(None, [*parts, keys.against and "Compare it with a difficulty."]))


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
