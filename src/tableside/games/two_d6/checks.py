"""Checks against a difficulty, which a player makes unasked or the GM calls for."""

from tableside.engine.actions import action
from tableside.engine.common_fields import read_modifier
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Mod, Outcome
from tableside.engine.steps import Ask, Steps
from tableside.engine.text import sentence
from tableside.games.two_d6.acting import (
    against_dc,
    attribute_context,
    attribute_source,
    read_attribute,
    read_dc,
    read_roll,
    use_up_help,
    why_not_awake,
)
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.content_types import Attribute
from tableside.games.two_d6.rerollable_rolls import RerollableRoll
from tableside.games.two_d6.state import Adventure
from tableside.kit.called_rolls import CalledRoll, call_for_roll
from tableside.kit.form_defaults import heroes_first, only_choice
from tableside.kit.homebrew.bonuses import Bonuses
from tableside.kit.homebrew.roll_forms import modifiers_in_words, show_roll


class Check(RerollableRoll, tag="2d6.check"):
    """Rolls a check. The rules attach no consequence to it, so the GM narrates the result."""

    def resolve(self, play: Play[Adventure], outcome: Outcome) -> Steps:
        """Do nothing, whatever the outcome."""
        return []


class CalledCheck(CalledRoll[Adventure], tag="2d6.called_check"):
    """Asks a character to make a check that the GM has called for."""

    character: str
    attribute: Attribute
    dc: int
    margin: int
    """Missing the difficulty by up to this much is a partial success."""
    veiled: bool
    """Whether the difficulty is hidden from the players."""
    mods: list[Mod] = []
    """What the GM has added to the roll."""

    @property
    def roller_id(self) -> str:
        """The id of the character who is asked to make the check."""
        return self.character

    def can_roll(self, world: Adventure, character: Adventurer) -> bool:
        """Whether the character is still conscious and in the story."""
        return character.is_up

    def question(self, world: Adventure, character: Adventurer) -> Ask:
        """Return the question, which answers itself if the character has no Talent or optional bonus to choose."""
        has_choice = Bonuses(world, attribute_context(character, self.attribute, "Check")).has_choice
        return Ask(
            title=f"{character.name}: roll a check of {world.attributes()[self.attribute]}",
            default={},
            auto_answer=None if has_choice or attribute_source(world, character).talents else {},
            rule="Checks",
        )

    def dropped_message(self, roller_name: str) -> str:
        """Return a sentence that says the character can no longer make the check."""
        return f"{roller_name} can no longer make the check."

    def answer(self, form: Form[Adventure]) -> Steps:
        """Read the Talent and bonuses, use up any aid, and return the step that rolls the check. It costs no Action."""
        character = form.world.character(self.character)
        name = form.world.attributes()[self.attribute]
        roll = read_roll(form, character, self.attribute, f"{character.name}’s {name}", "Check")
        roll.mods += self.mods
        against = "" if self.veiled and not form.seat.gm else f" against DC {self.dc}"
        helped = ", and rerolls each 1 once" if "ro1" in roll.dice else ""
        form.will(f"{character.name} rolls {roll.mods[0].reason}{modifiers_in_words(self.mods)}{against}{helped}")
        roll.veiled = self.veiled
        show_roll(form, against_dc(roll, self.dc, self.margin))
        use_up_help(form.done().world, character)
        return [Check(roll=roll)]


@action("Check", group="Play", rule="Checks", icon="dices")
def check(form: Form[Adventure]) -> Steps:
    """Roll 2d6 and add an attribute. You succeed if you equal or beat the difficulty (DC)."""
    # A check costs no Action and can be made out of turn, but it uses up the character's aid.
    character = form.actor([one for one in form.world.characters if one.is_active], why_not=why_not_awake)
    attribute, dc = read_attribute(form), read_dc(form)
    roll = read_roll(form, character, attribute, form.world.attributes()[attribute], "Check")
    show_roll(form, against_dc(roll, dc))
    use_up_help(form.done().world, character)
    return [Check(roll=roll)]


@action("Call for a check", group="Play", who="gm", rule="Checks", icon="dices")
def call_check(form: Form[Adventure]) -> None:
    """Ask some players to roll. Tell them what is at stake, and set the difficulty (DC)."""
    # Starts a separate question for each chosen character.
    able = [character for character in form.world.in_play() if character.is_up]
    if not able:
        form.refuse("There is nobody to make a check.")
    characters = form.picks("characters", "Who", able, least=1, default=only_choice(form, able))
    attribute, dc = read_attribute(form), read_dc(form)
    stakes = form.sentence("stakes", "What is at stake", help="For example: If you fail, the guard wakes up.")
    mods = read_modifier(form)
    form.layout.section("Partial success and hidden difficulty", folded=True)
    margin = form.number(
        "margin",
        "Partial success range",
        most=10,
        help="For example, with 2, a roll that misses by 1 or 2 is a partial success.",
    )
    veiled = form.flag("hide_dc", "Keep the difficulty hidden")
    description = f"{form.world.attributes()[attribute]}{modifiers_in_words(mods)}{'' if veiled else f', DC {dc}'}"
    calls = [CalledCheck(one.id, attribute, dc, margin, veiled, mods, stakes=stakes) for one in characters]
    call_for_roll(form, "Check", description, calls, str(dc) if veiled else "")


@action("Succeed without a roll", group="Play", who="gm", rule="Checks", icon="check")
def no_roll(form: Form[Adventure]) -> None:
    """Let a character succeed at a task, because they are skilled, well prepared or in no hurry."""
    # This only writes a line in the log.
    character = form.actor(heroes_first(form.world.in_play()))
    task = form.sentence("task", "What they do")
    reason = form.pick("reason", "Thanks to", ["proficiency", "a Talent", "a good plan", "having no pressure"])
    form.done().say(f"{character.name} succeeds with no roll, thanks to {reason}: {sentence(task)}")
