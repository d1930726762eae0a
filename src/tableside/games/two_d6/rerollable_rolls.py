"""The base step for 2D6's rolls, which pauses after a dangerous result so that someone can spend Fate to reroll."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct, structs

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Outcome, Roll
from tableside.engine.steps import Ask, Steps
from tableside.engine.throws import dice_of
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.fate import fate_payers
from tableside.games.two_d6.state import Adventure
from tableside.kit.fate import show_fate_cost
from tableside.kit.roll_steps import OutcomeStep


class Setback(Struct):
    """Something serious that a roll would do to a character. `what` follows "would", as in "pass out"."""

    character: Adventurer
    what: str
    fatal: bool = False


class RerollableRoll(OutcomeStep[Adventure], kw_only=True):
    """A 2D6 roll. If the house rules say so, it pauses after the dice so that someone can spend Fate to reroll."""

    roll: Roll
    # Play has paused for this outcome. A death then waits for its player, even if the last Fate point is spent
    # elsewhere.
    has_paused: bool = False

    def participants(self, world: Adventure) -> list[Adventurer]:
        """Return the characters involved in the roll, which by default is only the roller.

        Raises `Gone` if the roller has left.
        """
        return [world.character(self.roll.by)]

    def involves(self) -> Sequence[str]:
        """Return the roller's id, or nothing if the roll has no roller."""
        return [self.roll.by] if self.roll.by else []

    def setback(self, world: Adventure, outcome: Outcome) -> Setback | None:
        """Return None. A subclass returns the serious setback that this outcome would cause, which is worth a pause."""
        return None

    def call_off_if_moot(self, play: Play[Adventure]) -> bool:
        """Raise `Gone` if a character that the roll needs has left.

        Otherwise return False, so that the roll goes on.
        """
        self.participants(play.world)
        return False

    def could_put_out(self, world: Adventure) -> bool:
        """Whether the outcome would kill someone. Passing out does not count, and before the dice it is False."""
        setback = self.outcome and self.setback(world, self.outcome)
        return bool(setback and setback.fatal)

    def paused(self) -> Self:
        """Return a copy of this step with `has_paused` set, to wait for the answer about Fate."""
        return structs.replace(self, has_paused=True)

    def ask_after_dice(self, world: Adventure) -> Ask | None:
        """Return the question that offers a reroll for a Fate point, or None if play should not pause.

        The house rule `ask_fate` says whether play pauses never, before a hero's setback, or after every roll. It
        pauses only if a hero in sight has Fate, and never for a roll that involves a hidden character. Once it has
        paused for a death, the question stays open even if the last point is spent elsewhere.
        """
        assert self.outcome is not None
        mode = world.house_rules.ask_fate
        if mode == "never":
            return None
        could_pay = [one for one in fate_payers(world) if one.hero]
        # Pausing for a hero in a private scene would tell everyone that they still have a point.
        visible_payers = [one for one in could_pay if world.is_visible_from_here(one)]
        if not (visible_payers or self.has_paused) or any(
            character.is_hidden for character in self.participants(world)
        ):
            return None
        heroes = [character for character in self.participants(world) if character.hero]
        setback = self.setback(world, self.outcome)
        if not (visible_payers or (setback and setback.fatal)):
            return None
        if setback and setback.character.hero:
            who, title = setback.character, f"{setback.character.name} would {setback.what}"
        elif mode == "always" and visible_payers:
            who, title = (
                [*heroes, *visible_payers][0],
                f"{self.roll.label}: {self.outcome.verdict or self.outcome.total}",
            )
        else:
            return None
        return Ask(
            title=title,
            text="Anyone who has a Fate point can spend it to reroll.",
            who=[who.id],
            others=[payer.id for payer in could_pay],
            # With overkill, any hit that is let stand might kill.
            default=None if (setback and setback.fatal) or world.house_rules.overkill else {"spend": ""},
            holds=[who.id],
            rule="Fate",
        )

    def answer_after_dice(self, form: Form[Adventure]) -> Steps:
        """Either let the roll stand and apply it, or spend a Fate point to reroll it.

        Only the player who was asked, or the GM, can let it stand. A reroll returns this step with the new outcome,
        which may pause again.
        """
        assert self.outcome is not None
        ask = self.ask(form.world)
        assert ask is not None
        payers = [payer for payer in fate_payers(form.world) if form.plays(payer)]

        def spending(payer: Adventurer) -> str:
            return f"Reroll with {payer.name}’s Fate ({payer.fate} left)"

        payer: Adventurer | None
        if form.plays(form.world.character(ask.who[0])):
            payer = form.maybe("spend", "What now?", payers, nothing="Keep the roll", called=spending)
        else:
            payer = form.pick("spend", "Help with a reroll", payers, called=spending)
        if payer is None:
            form.button = "Keep the roll"
            setback = self.setback(form.world, self.outcome)
            if setback and form.knows_numbers(setback.character):
                form.will(f"The roll is kept, and {setback.character.name} will {setback.what}")
            else:
                form.will("The roll is kept, and nobody spends Fate")
            play = form.done()
            play.say(f"Nobody rerolls “{self.outcome.label}”.")
            return self.finish(play)
        form.button = "Reroll"
        form.will("The dice are rolled again, and the new result counts even if it is worse")
        show_fate_cost(form, payer)
        form.odds(structs.replace(self.roll.remade_by(payer.id), dice=dice_of(self.roll, again=True)))
        play = form.done()
        # Whoever has passed up a reaction can use it on the new dice.
        rerolled = structs.replace(self, has_paused=False, reacted=[*self.reacted, "Fate"])
        outcome = play.reroll(self.roll, self.outcome, payer)
        rerolled.keep(play, outcome, play.lines[-1].roll if self.roll.versus else None)
        rerolled.has_paused = rerolled.ask(play.world) is not None
        return [rerolled]
