"""Rolls that the GM calls for: the call is announced, and each character who was named is asked to roll."""

from collections.abc import Sequence
from typing import Any

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import listed, sentence
from tableside.engine.world import W


class CalledRoll(Step[W], kw_only=True):
    """Asks one character to make a roll that the GM has called for.

    A game's subclass stores the details of the call, and its `answer` reads the roll. The call is dropped if the
    character is hidden or becomes unable to roll.
    """

    stakes: str = ""

    @property
    def roller_id(self) -> str:
        """The id of the character who is asked to roll. A subclass must implement this."""
        raise NotImplementedError

    def can_roll(self, world: W, roller: Any, /) -> bool:
        """Whether the character is still able to make the roll. A subclass must implement this."""
        raise NotImplementedError

    def question(self, world: W, roller: Any, /) -> Ask:
        """Return the question for a character who can roll. `ask` fills in who is asked and what is at stake.

        A subclass must implement this.
        """
        raise NotImplementedError

    def dropped_message(self, roller_name: str) -> str:
        """Return the line for the story when the character can no longer make the roll.

        A subclass must implement this.
        """
        raise NotImplementedError

    def involves(self) -> Sequence[str]:
        """Return a list of just the roller's id."""
        return [self.roller_id]

    def ask(self, world: W) -> Ask | None:
        """Return the game's `question`, addressed to the roller and with the stakes.

        Returns None if the roller is hidden or can no longer roll, so that `run` drops the call.
        """
        roller = world.character(self.roller_id)
        if roller.is_hidden or not self.can_roll(world, roller):
            return None
        ask = self.question(world, roller)
        ask.who = [roller.id]
        if self.stakes:
            ask.text = f"At stake: {self.stakes}"
        return ask

    def run(self, play: Play[W]) -> Steps:
        """Log that the call is dropped. This runs only when the roller is hidden or can no longer roll."""
        roller = play.world.character(self.roller_id)
        play.say(self.dropped_message(roller.name), gm_only=roller.is_hidden)
        return []


def call_for_roll(
    form: Form[W], title: str, description: str, calls: Sequence[CalledRoll[W]], hidden_difficulty: str = ""
) -> None:
    """Finish the GM's form, announce the call, and start a separate action named `title` for each of the `calls`.

    `calls` must not be empty, and the first one's stakes are announced for all. `description` is what everyone is told
    about the roll, such as "Grit, DC 9". Only the GM is told the `hidden_difficulty`.
    """
    form.button = "Ask for the roll"
    play = form.done()
    names = listed(play.world.character(call.roller_id).name for call in calls)
    stakes = f" At stake: {sentence(calls[0].stakes)}" if calls[0].stakes else ""
    play.say(f"{names} must roll {description}.{stakes}")
    if hidden_difficulty:
        play.say(f"The hidden difficulty is {hidden_difficulty}.", gm_only=True)
    for call in calls:
        play.start(title, [call])
