"""Rolling on a random table, with every roll that its row leads to, and applying the result."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from tableside.dice import DiceError, parse
from tableside.engine.audience import GM_ONLY
from tableside.engine.keys import IN_BRACES
from tableside.engine.log import Line
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.text import listed, sentence
from tableside.kit.homebrew.effect_types import MOST_TIMES, Effects
from tableside.kit.homebrew.participants import Participants
from tableside.kit.random_tables import decks
from tableside.kit.random_tables.foe_names import count_foes
from tableside.kit.random_tables.ranges import notation
from tableside.kit.random_tables.results import RowEffects, TableResult
from tableside.kit.random_tables.table_types import INLINE_DICE, MOST_ROLLS, RandomTable, TableRow, table_named

UNNAMED = "A random table"
"""What players read in place of a secret table's name."""
# How many results of each scene the GM's panel keeps.
_KEPT_RESULTS = 3
_LONGEST_RESULT = 10_000
_HIDDEN_TEXT = "something hidden"
_TO_ROLL = re.compile(f"{INLINE_DICE.pattern}|{IN_BRACES.pattern}")


def table_roll(table: RandomTable, by: str | None) -> Roll:
    """Return the roll of a table's own dice. `by` says who rolls any real dice, as in `RollOnTable`."""
    return Roll(label=table.name, dice=notation(table.rolled_dice), by=by)


class Made(Struct, array_like=True):
    """One roll or draw that has been made: the table or the dice, and the total or the card's id."""

    what: str
    got: int | str


class Words(NamedTuple):
    """Some rolled text as the GM reads it, and as players do if part of it comes from a secret table."""

    whole: str
    public: str


class RollOnTable(Step[Any], tag="own.random_table"):
    """Rolls on a table, rolls the dice and the tables that its row names, logs the text and applies the effects.

    When it has to wait for real dice it is run again from the start, and takes its earlier rolls from `made`.
    """

    table: str
    # The character whom the rows' `you` means, if any.
    character: str = ""
    # The character whose player rolls any real dice, or the seat of a player who has none. With None, the GM does.
    by: str | None = None
    # The GM has chosen to roll a secret table openly, so the players read its result.
    shows_secrets: bool = False
    # It is a secret roll, whose effects wait until the GM tells the players.
    is_held: bool = False
    made: list[Made] = []
    # If it names any cards, the deck's own draw is one of them.
    only: list[str] = []

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return a list of the id of the character whom the rows' `you` means, or an empty list if there is none."""
        return [self.character] if self.character else []

    def run(self, play: Play[Any]) -> Steps:
        """Make every roll, log the result, keep it for the GM's panel, and return the steps of its effects.

        If the roll `is_held`, the effects are kept with the result instead. If the table is missing or faulty, or is an
        empty deck, that is logged and nothing else happens.
        """
        table = table_named(play.library, self.table)
        if table is None or not table.is_usable:
            play.say(
                f"{self.table} is missing from this table’s packs or has a fault, so it is not rolled.", gm_only=True
            )
            return []
        rolling, is_hidden = Rolling(play, self), table.secret and not self.shows_secrets
        words = rolling.on_table(table, is_hidden=is_hidden, is_first=True)
        if words is None:
            lacking = f"no {listed(self.only, 'or') or 'cards'}"
            play.say(f"{table.name} has {lacking} left. Shuffle it to draw again.", gm_only=is_hidden)
            return []
        is_named = not table.secret or play.action.secret or is_hidden
        rolling.tell(words, f"{table.name}: " if table.deck and is_named else "", is_hidden=is_hidden)
        return rolling.finish(table, words, is_untold=self.is_held or is_hidden)


class Rolling:
    """One run of a `RollOnTable` step. It collects the foes and the effects of every row that comes up."""

    def __init__(self, play: Play[Any], step: RollOnTable) -> None:
        self._play, self._step = play, step
        self._count = 0
        self._foes = Counter[str]()
        self._effects: list[RowEffects] = []

    def on_table(self, table: RandomTable, *, is_hidden: bool, is_first: bool = False) -> Words | None:
        """Roll or draw a row, and return its rolled text. Return None for an empty deck, or after `MOST_ROLLS` rolls.

        If the row says to roll again, the further rows' texts are joined together. The row's own text comes before them
        only if this `is_first`, which means that the table is not nested in another's row. Unless it is a deck, a
        further row that also rolls again is skipped.

        The dice are logged, for the GM alone if `is_hidden`, but the text is not.
        """
        if (row := self._pick(table, is_hidden, is_first)) is None:
            return None
        parts, wanted = [self.read_row(table, row, is_hidden=is_hidden)], row.again
        while wanted and (more := self._pick(table, is_hidden, is_first)):
            if table.deck or not more.again:
                parts.append(self.read_row(table, more, is_hidden=is_hidden))
                wanted += more.again - 1
        if len(parts) == 1:
            return parts[0]
        # Inside another row's text, the instruction to roll again would only get in the way.
        shown = [one for one in (parts if is_first else parts[1:]) if one.whole]
        return Words(*(_joined(texts, is_first) for texts in zip(*shown, strict=True))) if shown else parts[0]

    def read_row(self, table: RandomTable, row: TableRow, *, is_hidden: bool) -> Words:
        """Roll the dice and the tables in a row's text, and return that text after the row's name, if it has one.

        The row's foes and effects are collected for later, and are not applied.
        """
        if row.you or row.party:
            self._effects.append(RowEffects(UNNAMED if table.secret else table.name, row.you, row.party))
        texts = self.words_of(row.text, is_hidden=is_hidden)
        words = Words(*(": ".join(filter(None, [row.name, text])) for text in texts))
        self._foes += count_foes(row.foes, words.whole) if row.foes else Counter()
        return words

    def words_of(self, text: str, *, is_hidden: bool) -> Words:
        """Return a text with the dice and the tables in it rolled."""
        parts, end = [], 0
        for found in _TO_ROLL.finditer(text):
            parts.append(Words(text[end : found.start()], text[end : found.start()]))
            parts.append(self._dice(found, is_hidden) if found[1] else self._nested(found[2], is_hidden))
            end = found.end()
        parts.append(Words(text[end:], text[end:]))
        return Words(*("".join(texts)[:_LONGEST_RESULT] for texts in zip(*parts, strict=True)))

    def _dice(self, found: re.Match[str], is_hidden: bool) -> Words:
        """Roll and log some dice that are written in a row, and return their total as text.

        Dice that are faulty, or that come after `MOST_ROLLS` rolls, are returned as they are written.
        """
        try:
            parse(found[1])
        except DiceError:
            return Words(found[0], found[0])
        # A draw shows no roll of its own, so these dice head the card, and need the deck's name.
        table = table_named(self._play.library, self._step.table)
        deck = f"{table.name}: " if table and table.deck and not table.secret else ""
        roll = Roll(label=deck + found[1].strip(), dice=found[1], by=self._step.by)
        total = self._roll(found[1], roll, is_hidden, is_working=True) if self._count < MOST_ROLLS else found[1]
        return Words(str(total), str(total))

    def _nested(self, name: str, is_hidden: bool) -> Words:
        """Roll on a table that a row names, and return its text. An empty deck, or too many rolls, gives "nothing".

        Players read "something hidden" for a secret table, unless the step `shows_secrets`. They read the same for a
        missing or faulty table, where the GM reads its name.
        """
        table = table_named(self._play.library, name)
        if table is None or not table.is_usable:
            return Words(name, _HIDDEN_TEXT)
        is_kept = table.secret and not self._step.shows_secrets
        words = self.on_table(table, is_hidden=is_hidden or is_kept) or Words("nothing", "nothing")
        # The row's own full stop would fall in the middle of the other row's sentence.
        whole, public = (text.removesuffix(".") for text in words)
        return Words(whole, _HIDDEN_TEXT if is_kept else public)

    def _pick(self, table: RandomTable, is_hidden: bool, is_first: bool) -> TableRow | None:
        """Roll or draw one row of a table. Return None if the deck is empty, or too many rolls have been made."""
        play = self._play
        if self._count >= MOST_ROLLS:
            return None
        if not table.deck:
            roll = table_roll(table, self._step.by)
            if table.secret and not (is_hidden or play.action.secret):
                roll.label = UNNAMED
            return table.row_for(self._roll(table.name, roll, is_hidden, is_working=not is_first))
        card = self._earlier(table.name)
        if card is None:
            audience = GM_ONLY if is_hidden else play.context.audience_of(play.action)
            only = () if self._count else self._step.only
            card = self._record(table.name, decks.draw(play, table, audience, only) or "")
        return decks.cards_of(table).get(str(card))

    def _roll(self, what: str, roll: Roll, is_hidden: bool, *, is_working: bool) -> int:
        """Return a roll's total. Unless an earlier run has made the roll, make it, log it and record it in `made`.

        If it `is_hidden`, only the GM sees it. If it `is_working`, it is shown only when the card is opened. Nobody can
        pay to reroll it.
        """
        if isinstance(total := self._earlier(what), int):
            return total
        play = self._play
        if is_hidden and not play.action.secret:
            # Asking anyone for real dice would reveal the roll.
            outcome = play.dice_roller.throw(roll, play.dice_roller.next_throw(play.action.id))
            play.lines.append(Line(roll=outcome, to=GM_ONLY, branch=play.action.branch))
        else:
            outcome = play.roll(roll)
            # Nobody can pay to reroll it.
            play.dice_roller.throws[-1].payers = []
        play.lines[-1].role = "working" if is_working else ""
        self._record(what, outcome.total)
        return outcome.total

    def _earlier(self, what: str) -> int | str | None:
        """Return what an earlier run got for the next roll, and move past that roll.

        If that roll was not `what`, or has still to be made, forget the rest of the earlier run and return None.
        """
        made = self._step.made
        if self._count < len(made) and made[self._count].what == what:
            self._count += 1
            return made[self._count - 1].got
        # If any are left, the table has been edited while the step waited.
        del made[self._count :]
        return None

    def _record(self, what: str, got: int | str) -> int | str:
        """Add a new roll or draw to the step's `made`, count it towards `MOST_ROLLS`, and return `got`."""
        self._step.made.append(Made(what, got))
        self._count += 1
        return got

    def tell(self, words: Words, lead: str = "", *, is_hidden: bool) -> None:
        """Log a result after `lead`. If it `is_hidden` or the action is secret, only the GM reads it.

        Otherwise players read its public text, and the GM also gets the whole text if that differs. The GM is told if
        the rolling stopped at `MOST_ROLLS`.
        """
        play = self._play
        is_for_gm = is_hidden or play.action.secret
        if not is_for_gm and words.public:
            play.say(sentence(lead + words.public))
        if words.whole and (is_for_gm or words.whole != words.public):
            play.say(sentence(lead + words.whole), gm_only=True)
        if self._count >= MOST_ROLLS:
            play.say(f"One roll on a table can lead to at most {MOST_ROLLS} rolls, so it stops there.", gm_only=True)

    def finish(self, table: RandomTable, words: Words, *, is_untold: bool) -> Steps:
        """Keep the result for the GM's panel, and return the steps of its effects.

        If the step `is_held`, the effects are kept with the result instead, and no steps are returned. `is_untold`
        marks the result as one that the GM can still reveal.
        """
        play, step = self._play, self._step
        result = TableResult(
            id=f"{play.context.seq}-{play.steps_left}",
            thread=play.world.thread_id,
            table=table.name,
            text=words.whole,
            foes=dict(self._foes),
            is_untold=is_untold,
            effects=self._effects if step.is_held else [],
            character=step.character,
        )
        _keep(play, result)
        return [] if step.is_held else self.effect_steps()

    def effect_steps(self) -> Steps:
        """Return a step for the effects of each row that has come up."""
        return [ApplyRow(self._step.character, effects) for effects in self._effects]


class ApplyRow(Step[Any], tag="own.table_row"):
    """Applies the effects of a row that has come up. `character` is the one whom `you` means, or is empty."""

    character: str
    effects: RowEffects

    def involves(self) -> Sequence[str]:
        """Return a list of the id of the character whom `you` means, or an empty list if there is none."""
        return [self.character] if self.character else []

    def run(self, play: Play[Any]) -> Steps:
        """Apply the row's effects to the character and to the party, and return the steps that follow."""
        # That module imports this one, since an effect can roll on a table.
        from tableside.kit.homebrew.effects import apply_consequence

        return apply_consequence(
            play, Participants(self.character, source=self.effects.source), self.effects.consequence
        )


def _joined(texts: Sequence[str], as_sentences: bool) -> str:
    """Join the texts of several rows, as sentences or else with "and"."""
    joined = " ".join(map(sentence, texts)) if as_sentences else " and ".join(one.removesuffix(".") for one in texts)
    return joined[:_LONGEST_RESULT]


def _keep(play: Play[Any], result: TableResult) -> None:
    """Store a result, and drop those of scenes that are no longer open.

    Of this scene's earlier results, it keeps only the latest few that the GM can still act on, and up to `MOST_TIMES`
    older ones whose effects are waiting to be revealed.
    """
    world = play.world
    others = [one for one in world.table_results if one.thread != result.thread and one.thread in world.scene_ids()]
    here = [one for one in world.table_results if one.thread == result.thread and (one.foes or one.is_untold)]
    here.append(result)
    held = [one for one in here[:-_KEPT_RESULTS] if one.effects]
    world.table_results = [*others, *held[-MOST_TIMES:], *here[-_KEPT_RESULTS:]]


def table_effects(play: Play[Any], character: str, effects: Effects) -> Steps:
    """Shuffle the decks that an effect on a character names, and return the steps that roll on its tables."""
    for name in effects.shuffle:
        if (deck := table_named(play.library, name)) and deck.deck:
            decks.shuffle_deck(play, deck, effects.cards)
    times = 1 if effects.times is None else int(effects.times)
    names = (name for name in effects.roll_on for _ in range(times))
    return [RollOnTable(name, character, by=character, only=effects.cards) for name in names]
