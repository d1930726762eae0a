"""Challenges that do not use up a turn.

A player can make one at any time, and the Storyteller can call for one. A player can also pay a Fate point to define a
fact, and roll against a difficulty that the Storyteller sets.
"""

from collections.abc import Sequence

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.common_fields import read_modifier
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Mod, Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import sentence, signed
from tableside.games.moonlands.challenges import (
    Challenge,
    TaggedRoll,
    read_any_skill,
    read_skill,
    read_tagged_roll,
    set_against,
    skill_roll,
)
from tableside.games.moonlands.characters import MoonlandsCharacter, Tag
from tableside.games.moonlands.conflict import plan_opposed, plan_unopposed
from tableside.games.moonlands.ladder import read_difficulty, rung, tie_rule
from tableside.games.moonlands.outcomes import EstablishFact, refund_fact
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tags import PendingCosts, as_offered, taggable
from tableside.games.moonlands.turns import Turn
from tableside.kit.called_rolls import CalledRoll, call_for_roll
from tableside.kit.fate import show_fate_cost, spend_fate, why_no_fate
from tableside.kit.form_defaults import only_choice
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.roll_forms import modifiers_in_words, read_bonuses, show_roll


@action("Challenge", group="Play", rule="Challenges", icon="dices")
def challenge(form: Form[Story]) -> Steps:
    """Roll four Fate dice and add a skill, with +2 for each Aspect that you tag. You must beat the difficulty, or your
    opponent’s roll.
    """
    # Rolls a skill against a difficulty, or against a character who is asked to defend. It does not use up a turn, and
    # the result is only logged.
    character = form.actor(form.world.in_play(), why_not=lambda one: why_behind(form.world, one))
    turn = Turn(PendingCosts(form), character)
    skill = read_skill(form, character)
    name = form.world.stat_label(skill)
    if other := form.maybe("opponent", "Against", turn.others(), nothing="A difficulty"):
        theirs = read_any_skill(form, "their_skill", "Their skill", skill)
        effort = turn.read_roll(skill, f"{character.name}’s {name} against {other.name}", "Challenge", other=other)
        plan_opposed(turn, effort, other, [theirs], None)
    else:
        difficulty = read_difficulty(form)
        plan_unopposed(turn, turn.read_roll(skill, name, "Challenge"), difficulty, None)
    return turn.take(form.done())


def _read_roll(form: Form[Story], character: MoonlandsCharacter, skill: str, *kinds: str) -> Roll:
    """Ask for the bonuses to the character's Challenge of `skill`, and build its roll, without tags."""
    bonuses = read_bonuses(form, RollContext(character, ["Challenge", *kinds], skill))
    return skill_roll(form.world, character, bonuses, f"{character.name}’s {form.world.stat_label(skill)}")


class CalledChallenge(CalledRoll[Story], tag="moonlands.called"):
    """Asks a character for their tags on a Challenge that the Storyteller has called for, and then rolls it."""

    being: str
    """The id of the character who is asked to roll."""
    skill: str
    difficulty: int
    veiled: bool
    """True if the difficulty is hidden from the players."""
    tags: list[Tag]
    """The Aspects that the character could tag when the call was made."""
    mods: list[Mod] = []
    """The Storyteller's modifiers to the roll."""

    @property
    def roller_id(self) -> str:
        """The id of the character who is asked to roll, which is stored as `being`."""
        return self.being

    def can_roll(self, world: Story, character: MoonlandsCharacter) -> bool:
        """Whether the character is still in play. It need not be their turn."""
        return character.is_active

    def question(self, world: Story, character: MoonlandsCharacter) -> Ask:
        """Return the question, which names the skill. A deadline answers it by rolling with no tags."""
        return Ask(
            title=f"{character.name}: roll a Challenge of {world.stat_label(self.skill)}", default={}, rule="Challenges"
        )

    def dropped_message(self, roller_name: str) -> str:
        """Return the line for the log that says the character can no longer make the Challenge."""
        return f"{roller_name} can no longer make the Challenge."

    def answer(self, form: Form[Story]) -> Steps:
        """Ask for bonuses and tags, pay for them, and return the `Challenge` step that rolls.

        This counts as acting, so the character can be Compelled again.
        """
        character = form.world.character(self.being)
        tags = as_offered(self.tags, taggable(form.world, character))
        effort = read_tagged_roll(PendingCosts(form), character, _read_roll(form, character, self.skill), tags=tags)
        effort.roll.mods += self.mods
        effort.roll.veiled = self.veiled
        show_roll(form, set_against(effort.roll, form.world, self.difficulty))
        form.note(tie_rule(form))
        bonus = f" at {signed(effort.roll.bonus)}" if form.knows_numbers(character) else ""
        against = "" if self.veiled and not form.seat.gm else f", against {rung(self.difficulty)}"
        form.will(f"{character.name} rolls {effort.roll.mods[0].reason}{bonus}{against}")
        effort.tagging.pay(form.done(), character)
        character.compelled_at = form.world.leader(character).compelled_at = 0
        return [Challenge(effort, self.difficulty)]


@action("Call for a Challenge", group="Play", who="gm", rule="Challenges", icon="dices")
def call_challenge(form: Form[Story]) -> None:
    """Ask some players to roll a skill against a difficulty. Each chooses which Aspects to tag."""
    # Starts a separate `CalledChallenge` for each character, all with the same skill, difficulty and modifier.
    world = form.world
    if not world.in_play():
        form.refuse("There is nobody here to make a Challenge.")
    present = world.in_play()
    characters = form.picks(
        "characters",
        "Who",
        present,
        least=1,
        default=only_choice(form, present),
        why_not=lambda one: why_behind(world, one),
    )
    skill = read_any_skill(form, "skill", "Skill")
    difficulty = read_difficulty(form)
    stakes = form.sentence("stakes", "What is at stake", required=False)
    veiled = form.flag("hide_difficulty", "Keep the difficulty hidden")
    mods = read_modifier(form)
    description = (
        f"{world.stat_label(skill)}{modifiers_in_words(mods)}{'' if veiled else f', against {rung(difficulty)}'}"
    )
    calls = [
        CalledChallenge(one.id, skill, difficulty, veiled, taggable(world, one), mods, stakes=stakes)
        for one in characters
    ]
    call_for_roll(form, "Challenge", description, calls, rung(difficulty) if veiled else "")


class SetFactDifficulty(Step[Story], tag="moonlands.weigh_fact"):
    """Asks the Storyteller to set the difficulty of a fact that a player wants to define, and then rolls for it."""

    effort: TaggedRoll
    fact: str

    def involves(self) -> Sequence[str]:
        """Return the roller's id if their tags can still change, and otherwise no id."""
        return self.effort.unfinished()

    def on_cancel(self, play: Play[Story]) -> None:
        """Refund the tags and the Fate point that was paid for the fact, unless a new Story has begun."""
        self.effort.refund(play)
        refund_fact(play, self.effort.who)

    def ask(self, world: Story) -> Ask:
        """Return the question for the Storyteller, which shows the fact. There is no default answer."""
        return Ask(
            title=f"Set the difficulty of {world.character(self.effort.who).name}’s fact",
            text=self.fact,
            rule="Fate points",
        )

    def answer(self, form: Form[Story]) -> Steps:
        """Read the Storyteller's difficulty, and return the `Challenge` that establishes the fact on a success."""
        difficulty = read_difficulty(form)
        roll = form.odds(set_against(structs.replace(self.effort.roll), form.world, difficulty))
        name = form.world.character(self.effort.who).name
        form.will(f"{name} rolls against {rung(difficulty)}. On a success, the fact is true for good")
        form.done().say(f"The difficulty is {rung(difficulty)}.")
        return [Challenge(structs.replace(self.effort, roll=roll), difficulty, then=EstablishFact(self.fact))]


@action("Define a fact", group="Fate", rule="Fate points", icon="scroll-text")
def define_fact(form: Form[Story]) -> Steps:
    """Spend a Fate point to add a fact to the world, such as “This tower has a back door”. Roll against a difficulty
    that the Storyteller sets. If you succeed, the fact has always been true.
    """
    # The Fate point and the tags are paid now. The roll waits until the Storyteller has set the difficulty.
    magi = form.actor(
        [one for one in form.world.heroes() if one.is_active],
        why_not=lambda one: why_behind(form.world, one) or why_no_fate(one),
    )
    fact = form.sentence("fact", "The fact")
    skill = read_skill(form, magi)
    costs = PendingCosts(form)
    costs.promise(magi, 1)
    show_fate_cost(form, magi)
    effort = read_tagged_roll(costs, magi, _read_roll(form, magi, skill, "Define a fact"))
    form.own_dice(effort.roll)
    play = form.done()
    spend_fate(play, magi, 1, f"to define a fact: {sentence(fact)}", is_refundable=True)
    effort.tagging.pay(play, magi)
    magi.compelled_at = 0
    return [SetFactDifficulty(effort, fact)]
