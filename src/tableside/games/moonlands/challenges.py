"""Challenges, which are the game's rolls.

A Challenge adds a skill and 2 for each tagged Aspect to four Fate dice, and must beat a difficulty or an opponent's
roll. The margin is counted in shifts, and 3 or more either way is notable.
"""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

from msgspec import Struct, field, structs

from tableside.engine.common_fields import read_modifier
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.real_dice import not_needed
from tableside.engine.rolls import Band, Mod, Outcome, Roll
from tableside.engine.steps import Ask, Steps
from tableside.engine.text import fold, listed, sentence, signed
from tableside.games.moonlands.characters import MoonlandsCharacter, Tag
from tableside.games.moonlands.ladder import rung, word
from tableside.games.moonlands.outcomes import AnyResultStep, EstablishFact, refund_fact
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tags import TAG, PendingCosts, Tagging, taggable
from tableside.kit.homebrew.bonuses import Bonuses
from tableside.kit.homebrew.events import after_roll
from tableside.kit.homebrew.move_rolls import MoveRoll
from tableside.kit.roll_steps import RollStep

NOTABLE = 3


class TaggedRoll(Struct):
    """One character's roll in a Challenge, with the Aspects that they have tagged. `who` is the character's id.

    Steps store it under the name `effort`, and so variables that hold one are called that too.
    """

    who: str
    roll: Roll
    tagging: Tagging = field(default_factory=Tagging)
    # True while its tags wait for the Storyteller's approval.
    needs_yes: bool = False
    # True while the character may still add tags, under the house rule that allows tagging after the roll.
    may_add: bool = False
    # The roll's total, or None until the dice are rolled.
    total: int | None = None
    # True if its tags also apply to rolls against other targets, in which case the caster's `Casting` holds them.
    is_one_of_many: bool = False

    def log_target_gone(self, play: Play[Story]) -> None:
        """Log that there is no roll because its target is gone. Nothing is refunded."""
        play.say(f"{self.roll.label}: the target is gone, so there is no roll.", attempt=self.roll.label)

    def call_off(self, play: Play[Story]) -> None:
        """Log that the roll will not be made because its target is gone, and refund its tags as `refund` does."""
        self.log_target_gone(play)
        self.refund(play)

    def refund(self, play: Play[Story]) -> None:
        """Refund the tags of a roll that will not be made, and log that and any real dice that were entered for it.

        Nothing is refunded if the tags also apply to other targets, or if a new Story has begun, because that has
        already reset Fate points and free tags.
        """
        is_owed = self.tagging.tags and not self.is_one_of_many and "story" not in play.action.outlived
        if is_owed and (character := play.world.find(self.who)):
            self.tagging.give_back(play, character)
        if self.roll.faces:
            play.say(not_needed(self.roll.faces))

    def unfinished(self) -> list[str]:
        """Return a list with the roller's id if their tags can still change, or else an empty list."""
        return [self.who] if self.needs_yes or self.may_add else []


def skill_totals(library: Library, character: MoonlandsCharacter) -> dict[str, int]:
    """Return the character's total in every skill, keyed by name, with the highest first."""
    return character.totals({fold(name): name for name in [*character.skills, *library.names(("stats",))]}.values())


def read_skill(
    form: Form[Story],
    character: MoonlandsCharacter,
    skills: list[str] | None = None,
    prefix: str = "",
    default: str | None = None,
) -> str:
    """Ask which skill the character rolls, among `skills` or else all, and return its name.

    Each choice shows the character's total. Without a `default`, their best is filled in.
    """
    totals = character.totals(skills) if skills else skill_totals(form.library, character)
    return form.pick(
        f"{prefix}skill",
        "Skill",
        skills or totals,
        default=default or next(iter(totals)),
        note=lambda name: signed(totals[name]),
        called=form.world.stat_label,
    )


def read_any_skill(form: Form[Story], name: str, label: str, default: str | None = None) -> str:
    """Ask for any skill in the library, in a field called `name`, and return the skill's name. No totals are shown."""
    return form.pick(name, label, form.library.names(("stats",)), default=default, called=form.world.stat_label)


def skill_roll(world: Story, character: MoonlandsCharacter, bonuses: Bonuses, label: str, dice: str = "") -> Roll:
    """Build the character's roll of four Fate dice, or of `dice` if given. It has no bands or tags yet.

    It adds `bonuses`, and the character's rank in the skill `bonuses.stat` if there is one.
    """
    mods = [Mod(character.rank(bonuses.stat), world.stat_label(bonuses.stat))] if bonuses.stat else []
    return bonuses.join(Roll(label=label, dice=dice or "4dF", by=character.id, mods=mods))


def read_tagged_roll(
    costs: PendingCosts,
    character: MoonlandsCharacter,
    roll: Roll,
    prefix: str = "",
    tags: list[Tag] | None = None,
    modifier_prefix: str | None = None,
    **options: Any,
) -> TaggedRoll:
    """Ask for the character's tags and any modifier, add them to `roll`, and return it as a `TaggedRoll`.

    The result also records, from the house rules, whether the Storyteller must approve the tags and whether more can be
    added after the dice. Their cost is reserved in `costs`, and the caller must pay it.

    `tags` are the Aspects to offer, by default all that the character can tag. The fields' names start with `prefix`,
    but the modifier's start with `modifier_prefix` if it is given. `options` go to `PendingCosts.read_tags`.
    """
    form, world = costs.form, costs.form.world
    tagging = costs.read_tags(prefix, character, taggable(world, character) if tags is None else tags, **options)
    roll.mods += read_modifier(form, prefix if modifier_prefix is None else modifier_prefix)
    tagging.add_to(roll)
    # A standing order is sent from a GM seat that has no id, but its tags are still the player's.
    is_a_players = not form.seat.gm or (not form.seat.id and world.player_of(character) is not None)
    needs_yes = bool(tagging.tags) and world.house_rules.approve_tags and is_a_players
    return TaggedRoll(character.id, roll, tagging, needs_yes, world.house_rules.tag_after_roll)


def set_against(roll: Roll, world: Story, difficulty: int) -> Roll:
    """Give `roll` the four bands of a Challenge against the difficulty, in place, and return it.

    A margin of 3 or more either way is notable. A tie fails unless a house rule says otherwise.
    """
    roll.bands = [
        Band("Succeeds notably", difficulty + NOTABLE, "good"),
        Band("Succeeds", difficulty + (not world.house_rules.ties_succeed), "good"),
        Band("Fails", difficulty - NOTABLE + 1, "bad"),
        Band("Fails notably", None, "bad"),
    ]
    roll.against = rung(difficulty)
    return roll


def opposed(roll: Roll, world: Story, other: Roll) -> Roll:
    """Return a copy of `roll` that is made against the roll `other`, with a Challenge's bands set on the margin."""
    whole = set_against(structs.replace(roll, versus=other), world, 0)
    whole.against = ""
    return whole


def verdict(shifts: int, succeeded: bool) -> str:
    """Describe a Challenge's result, such as "succeeds by 2" or "fails by 3. Notable!"."""
    result = "succeeds" if succeeded else "fails"
    if not shifts:
        return f"ties, and a tie {result}"
    return f"{result} by {abs(shifts)}{'. Notable!' if abs(shifts) >= NOTABLE else ''}"


class Challenge(RollStep[Story], tag="moonlands.challenge"):
    """Rolls one Challenge against `difficulty` or against `defence`, and passes the result to the step `then`.

    Depending on the house rules, it also asks the Storyteller to approve tags, and asks each side for more tags after
    the roll.
    """

    effort: TaggedRoll
    difficulty: int = 0
    defence: TaggedRoll | None = None
    then: AnyResultStep | None = None
    # The margin of success, which is negative for a failure, or None until the dice are rolled.
    shifts: int | None = None

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return the defender's id, and the roller's if there is no defender or their tags can still change."""
        return [self.defence.who, *self.effort.unfinished()] if self.defence else [self.effort.who]

    def relies_on(self) -> Sequence[str]:
        """Return the ids of those whom the result will affect, such as the target of a spell that nobody resists."""
        return self.then.involves() if self.then else ()

    def may_roll_unattended(self, world: Story) -> bool:
        """Whether a deadline may roll the dice. It may not while either side has an open offer to concede."""
        return not any(world.leader(world.character(one.who)).conceding for one in self._sides(world))

    def on_cancel(self, play: Play[Story]) -> None:
        """Refund both sides' tags and the Fate point for a fact, unless the dice have already been rolled."""
        if self.shifts is None:
            for effort in self._sides(play.world):
                effort.refund(play)
            if isinstance(self.then, EstablishFact):
                refund_fact(play, self.effort.who)

    def _sides(self, world: Story) -> list[TaggedRoll]:
        """Return the roll and any defence roll, leaving out one whose character no longer exists."""
        return [one for one in (self.effort, self.defence) if one and world.find(one.who)]

    def _hides_shifts(self) -> bool:
        """Whether either roll has a hidden part, so that players must not be told the margin."""
        return any(side.roll.hides_odds for side in (self.effort, self.defence) if side)

    def _awaiting_approval(self, world: Story) -> TaggedRoll | None:
        """Return the first roll whose tags wait for the Storyteller's approval, or None."""
        return next((one for one in self._sides(world) if one.needs_yes), None)

    def _late_tags(self, world: Story, effort: TaggedRoll) -> list[Tag]:
        """Return the Aspects that the roller may still tag after the dice, and can pay for.

        There are none if the roller is out of play, has reached the limit on tags, or has no chance left to add any.
        """
        character, used = world.character(effort.who), [tag.id for tag in effort.tagging.tags]
        if not (effort.may_add and character.is_active) or 0 < world.house_rules.max_tags <= len(used):
            return []
        return [
            tag
            for tag in taggable(world, character)
            if tag.id not in used and (tag.free or world.purse(character).fate)
        ]

    def _awaiting_late_tags(self, world: Story) -> TaggedRoll | None:
        """Return the first roll whose character can still add a tag after the dice, or None."""
        return next((one for one in self._sides(world) if self._late_tags(world, one)), None)

    def ask(self, world: Story) -> Ask | None:
        """Ask the Storyteller to approve any tags that need it.

        Otherwise, once the dice are rolled, ask for any reaction to them, and then for late tags. Returns None if there
        is nothing to ask.
        """
        if effort := self._awaiting_approval(world):
            tags = listed(f"“{tag.name}”" for tag in effort.tagging.tags)
            return Ask(
                title=f"Do {world.character(effort.who).name}’s tags fit?",
                text=f"For {effort.roll.label}. {tags}: {effort.tagging.why}",
                holds=[effort.who],
                rule="Aspects",
            )
        return super().ask(world)

    def ask_after_dice(self, world: Story) -> Ask | None:
        """Ask the first side that can still add tags whether it wants to, saying how far ahead or behind it is.

        The margin's size is left out if either roll has a hidden part. Returns None if neither side can add a tag.
        """
        if effort := self._awaiting_late_tags(world):
            shifts = (self.shifts or 0) * (1 if effort is self.effort else -1)
            margin = "" if self._hides_shifts() else f"{abs(shifts)} "
            text = f"You are {margin}{'ahead' if shifts > 0 else 'behind'}." if shifts or not margin else "It is a tie."
            title = f"Does {world.character(effort.who).name} tag any more Aspects?"
            return Ask(title=title, text=text, who=[effort.who], default={}, holds=[effort.who], rule="Aspects")
        return None

    def answer(self, form: Form[Story]) -> Steps:
        """Read the answer to `ask`: the Storyteller's approval of tags, a reaction to the dice, or late tags.

        The steps that it returns end with a copy of this step, which asks the next question or finishes.
        """
        if effort := self._awaiting_approval(form.world):
            self._read_approval(form, effort)
            return [structs.replace(self)]
        return super().answer(form)

    def answer_after_dice(self, form: Form[Story]) -> Steps:
        """Read one side's late tags, and return a copy of this step, which asks the next question or finishes."""
        if effort := self._awaiting_late_tags(form.world):
            self._read_late_tags(form, effort)
        return [structs.replace(self)]

    def _read_approval(self, form: Form[Story], effort: TaggedRoll) -> None:
        """Ask the Storyteller which of the roll's tags to allow, finish the form, and remove and refund the others.

        If the dice are already rolled, the result is lowered to match.
        """
        tags = effort.tagging.tags
        kept = form.picks("allow", "Tags to allow", tags, default=tags)
        struck = Tagging([tag for tag in tags if tag not in kept])
        if names := listed(f"“{tag.name}”" for tag in struck.tags):
            form.will(f"Rejects {names}, and refunds the cost")
        else:
            form.will(f"Allows {'the tag' if len(tags) == 1 else 'every tag'}, for {signed(TAG * len(tags))}")
        play = form.done()
        struck.refund(play, play.world.character(effort.who))
        for tag in struck.tags:
            effort.roll.mods.remove(Mod(TAG, tag.name))
        self._adjust_for_tags(effort, -len(struck.tags))
        effort.tagging.tags, effort.needs_yes = kept, False
        play.say(
            f"Rejected and refunded: {listed(tag.name for tag in struck.tags)}."
            if struck.tags
            else "The Storyteller allows the tags."
        )

    def _read_late_tags(self, form: Form[Story], effort: TaggedRoll) -> None:
        """Ask for more tags after the dice, finish the form, pay for the tags, and add them to the result.

        The side is not asked again. The new tags replace `effort.tagging`, so that only they can need approval.
        """
        character, rules = form.world.character(effort.who), form.world.house_rules
        most = rules.max_tags - len(effort.tagging.tags) if rules.max_tags else None
        more = PendingCosts(form).read_tags("", character, self._late_tags(form.world, effort), most=most)
        form.button = "Tag them" if more.tags else "Keep the result"
        added = signed(TAG * len(more.tags)) if more.tags else "nothing"
        form.will(f"Adds {added} to {character.name}’s roll")
        play = form.done()
        more.pay(play, character)
        more.add_to(effort.roll)
        self._adjust_for_tags(effort, len(more.tags))
        effort.tagging, effort.may_add = more, False
        effort.needs_yes = bool(more.tags) and rules.approve_tags and not form.seat.gm
        if not more.tags:
            play.say(f"{character.name} adds no more tags.")

    def _adjust_for_tags(self, effort: TaggedRoll, tags: int) -> None:
        """Adjust a result that is already rolled for a number of added tags, or removed ones if `tags` is negative."""
        if self.shifts is not None:
            # The logged outcome no longer holds the total, so nobody can react to it after this.
            self.outcome = None if tags else self.outcome
            self.shifts += TAG * tags * (1 if effort is self.effort else -1)
        if effort.total is not None:
            effort.total += TAG * tags

    def _succeeds(self, world: Story) -> bool:
        """Whether the rolled margin is a success. A tie is one only under the house rule `ties_succeed`."""
        assert self.shifts is not None
        return self.shifts > 0 or (self.shifts == 0 and world.house_rules.ties_succeed)

    @property
    def is_thrown(self) -> bool:
        """Whether the dice have been rolled, which is so once `shifts` is set."""
        return self.shifts is not None

    def call_off_if_moot(self, play: Play[Story]) -> bool:
        """If the defender is gone or out of play, log that and return True. `on_cancel` does the refunding."""
        if self.defence and not ((defender := play.world.find(self.defence.who)) and defender.is_active):
            self.effort.log_target_gone(play)
            return True
        return False

    def on_resume(self, play: Play[Story]) -> None:
        """Log the final verdict, which late tags may have changed. The margin is left out if it is secret."""
        assert self.shifts is not None
        succeeds = self._succeeds(play.world)
        told = ("succeeds" if succeeds else "fails") if self._hides_shifts() else verdict(self.shifts, succeeds)
        play.say(sentence(f"In the end it {told}"))

    def trigger_traits(self, play: Play[Story]) -> None:
        """Let both sides' traits respond to the final result. A success counts as a miss for the defender."""
        succeeded = self._succeeds(play.world)
        for side in self._sides(play.world):
            if side.total is not None:
                after_roll(play, side.roll, side.total, is_miss=succeeded != (side is self.effort))

    def apply_result(self, play: Play[Story]) -> Steps:
        """Return the step `then` with the margin and the success or failure filled in, or no step if there is none."""
        if self.then is None:
            return []
        return [structs.replace(self.then, shifts=self.shifts, succeeded=self._succeeds(play.world))]

    def whole_roll(self, world: Story) -> Roll:
        """Return the roll to make: the roller's own, or with a `defence`, a copy that is made against that roll."""
        return opposed(self.effort.roll, world, self.defence.roll) if self.defence else self.effort.roll

    def upshot(self, outcome: Outcome) -> Hashable:
        """Return the band and the margin by which the roll beats a defence, since every point of that can be stress.

        The margin counts as 0 if the roll does not beat the defence, or if there is no defence.
        """
        return outcome.band, max(0, outcome.margin or 0) if self.defence else 0

    def could_put_out(self, world: Story) -> bool:
        """Whether the defender has lost by more shifts than they have Energy left. It is False without a defender.

        Weapons, armor and consequences are not counted.
        """
        defender = world.find(self.defence.who) if self.defence else None
        return bool(defender and world.is_deadly_harm(defender, self.shifts or 0))

    def on_outcome(self, play: Play[Story], outcome: Outcome) -> None:
        """Store the totals and `shifts`, and put the verdict in the ladder's words."""
        shifts = outcome.total - self.difficulty if outcome.margin is None else outcome.margin
        is_veiled = self.effort.roll.veiled and not self.defence
        result = outcome.band.lower() if is_veiled else verdict(shifts, outcome.tone == "good")
        outcome.verdict = f"A roll of {rung(outcome.total)} {result}"
        self.effort.total, self.shifts = outcome.total, shifts
        if self.defence and (defence := self.opposing_outcome):
            defence.verdict, self.defence.total = word(defence.total), defence.total


class TaggedMove(Challenge, tag="moonlands.tagged_move", kw_only=True):
    """Rolls a custom move on which Aspects were tagged.

    It is a Challenge so that its tags can wait for approval, and are refunded if it is cancelled.
    """

    move: MoveRoll

    def involves(self) -> Sequence[str]:
        """Return the ids of the character who makes the move, and of its targets."""
        return self.move.involves()

    def run(self, play: Play[Story]) -> Steps:
        """Roll the move, with the tags that were allowed, and apply its result. The Challenge's own roll is skipped."""
        # Use this step's copy of the roll, because the Storyteller may have removed tags from it.
        return structs.replace(self.move, roll=self.effort.roll).run(play)
