"""Describing effects, results and choices in plain English, such as “You gain 1 Omen.”"""

from collections.abc import Iterator

from msgspec import structs

from tableside.engine.content import Feature
from tableside.engine.keys import GEAR
from tableside.engine.library import Library
from tableside.engine.secret_entries import SECRETS_LEFT_OUT
from tableside.engine.text import capital, listed, sentence
from tableside.kit.homebrew.effect_types import (
    CORE_EFFECTS,
    GIVEN,
    PARTIES,
    Choice,
    Consequence,
    Effects,
    Result,
    given_entry,
)
from tableside.kit.homebrew.formula_wording import (
    amount_in_words,
    new_value_in_words,
    plain_amount,
    points_in_words,
    quantity_in_words,
    split_sign,
)
from tableside.kit.homebrew.named_types import is_many, plain_name
from tableside.kit.homebrew.pack_terms import bundle_of, shared_counter_names, words_of
from tableside.kit.homebrew.secret_wording import (
    HIDDEN_THING,
    if_in_words,
    is_kept_from_reader,
    is_unfound,
    table_for_reader,
    without_secret_names,
)

WHOM = {"you": "you", "target": "the target", "targets": "each target", "party": "each hero"}
_HOW_MANY = {1: "one", 2: "two", 3: "three"}


def as_sentence(words: str) -> str:
    """Turn a phrase into a sentence, with a capital letter and a full stop."""
    return sentence(capital(words))


def _is_clock(library: Library, name: str) -> bool:
    """Whether a counter is on nobody's own sheet, because it is a clock or belongs to a shared sheet."""
    is_shared = name in library.once(shared_counter_names)
    return is_shared or getattr(library.lookup(("counters",), name), "of", "character") != "character"


def _given_in_words(library: Library, name: str, quantity: int = 0) -> str:
    """Describe what `give` or `take` names, or return "something hidden" if it is secret from the reader.

    Gear comes with a `quantity`, which by default is its whole bundle.
    """
    entry = given_entry(library, name)
    if is_unfound(library, entry) or (entry is None and library.find(Feature, SECRETS_LEFT_OUT.name)):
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
        if not (is_kept_from_reader(library, name) or _is_clock(library, name)):
            is_loss, amount = split_sign(change)
            entry = library.lookup(("counters", "scores", GEAR), name)
            describe = points_in_words if entry and entry.topic in ("counters", GEAR) else quantity_in_words
            what = HIDDEN_THING if is_unfound(library, entry) else describe(amount, name or "…")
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
        yield from [f"{if_in_words(effects.needs, library)}, {clauses}"] if clauses else []
        return
    effects = effects.with_amounts(lambda _, amount: without_secret_names(amount, library))
    effects = structs.replace(
        effects, change={name: by for name, by in effects.change.items() if plain_amount(by) != "0"}
    )
    if phrases := list(_verb_phrases(effects, library, "your" if whom == "you" else "their")):
        yield f"{whom} {listed(one if whom == 'you' else one.replace(' ', 's ', 1) for one in phrases)}"
    for name, change in effects.change.items():
        if _is_clock(library, name) and not is_kept_from_reader(library, name):
            is_loss, amount = split_sign(change)
            yield f"{name} goes {'down' if is_loss else 'up'} by {plain_amount(amount)}"


def as_sentences(clauses: list[str], lead: str = "") -> str:
    """Make a sentence of each clause. `lead`, such as "On a miss", starts the first, which is then an instruction."""
    if lead and clauses:
        clauses = [f"{lead}, {clauses[0].removeprefix('you ')}", *clauses[1:]]
    return " ".join(map(as_sentence, clauses))


def effects_in_words(effects: Effects, library: Library, whom: str = "you", lead: str = "") -> str:
    """Describe the effects on `whom` in sentences, such as "You gain 1 Omen." `lead` says when they happen.

    Secrets are left out unless the library comes from `for_the_gm`. With nothing to describe, the result is "".
    """
    return as_sentences(list(_clauses(effects, library, whom)), lead)


def consequence_in_words(what: Consequence, library: Library, *, with_text: bool = True, lead: str = "") -> str:
    """Describe a consequence in sentences: its text, its effects and any choices. `lead` says when it happens.

    With `with_text=False`, only the effects are described.
    """
    clauses = [one for party in PARTIES for one in _clauses(getattr(what, party), library, WHOM[party])]
    if not with_text:
        return as_sentences(clauses, lead)
    choices = choices_in_words(what.choices, what.pick, library) if isinstance(what, Result) and what.choices else ""
    if clauses and not what.text:
        parts = [as_sentences(clauses, lead), choices]
    else:
        parts = [
            lead and (what.text or choices) and f"{lead}:",
            what.text and sentence(what.text),
            as_sentences(clauses),
            choices,
        ]
    return " ".join(filter(None, parts))


def choose_in_words(pick: int) -> str:
    """Return the instruction to make some choices, such as "Choose one"."""
    return f"Choose {_HOW_MANY.get(pick, pick)}"


def choice_in_words(choice: Choice, library: Library) -> str:
    """Describe one choice, with its effects and any condition."""
    return consequence_in_words(choice, library, lead=choice.needs and f"Only {if_in_words(choice.needs, library)}")


def choices_in_words(choices: list[Choice], pick: int, library: Library) -> str:
    """Describe some choices and their effects in one line, such as "Choose one: (1) Run. (2) Hide."."""
    options = (f"({number}) {choice_in_words(one, library)}" for number, one in enumerate(choices, 1))
    return f"{choose_in_words(pick)}: {' '.join(options)}"
