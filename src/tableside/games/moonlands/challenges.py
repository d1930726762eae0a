"""A Challenge, from its tags to what follows from it."""

from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec import Struct, field, structs

from tableside.engine.common_fields import read_modifier
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.real_dice import not_needed
from tableside.engine.rolls import Band, Mod, Roll
from tableside.engine.steps import Ask, Steps
from tableside.engine.text import fold, listed, sentence, signed
from tableside.games.moonlands.beings import Being, Tag
from tableside.games.moonlands.ladder import rung, word
from tableside.games.moonlands.outcomes import Then
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tags import TAG, PendingCosts, Tagging, taggable
from tableside.kit.homebrew.bonuses import Bonuses
from tableside.kit.homebrew.events import after_roll
from tableside.kit.homebrew.results import MoveRoll
from tableside.kit.roll_steps import RollStep

NOTABLE = 3


class Effort(Struct):
    """One side's roll."""

    who: str
    roll: Roll
    tagging: Tagging = field(default_factory=Tagging)
    # The Storyteller has still to agree to its tags.
    needs_yes: bool = False
    # Its side may still add tags, at a table that tags after the roll.
    may_add: bool = False
    # Set once its dice have fallen.
    total: int | None = None
    # Its tags serve other rolls too, and so are never given back.
    is_one_of_many: bool = False

    def call_off(self, play: Play[Story], *, is_rolled: bool = False) -> None:
        """Say that its target has gone. If it was never rolled, its tags are given back, and its faces told."""
        play.say(f"{self.roll.label}: there is nobody left to face it.")
        if not is_rolled:
            self.give_back(play)

    def give_back(self, play: Play[Story]) -> None:
        """Refund the tags of a roll that will never be made, unless a new Story has reset them already."""
        is_owed = self.tagging.tags and not self.is_one_of_many and "story" not in play.action.outlived
        if is_owed and (being := play.world.find(self.who)):
            self.tagging.refund(play, being)
            play.say(f"Given back: {listed(f'“{tag.name}”' for tag in self.tagging.tags)}.")
        if self.roll.faces:
            play.say(not_needed(self.roll.faces))

    def unfinished(self) -> list[str]:
        """The id of whoever makes it, if its tags are not yet final."""
        return [self.who] if self.needs_yes or self.may_add else []


def skill_totals(library: Library, being: Being) -> dict[str, int]:
    """Their total in every skill, the best first."""
    return being.totals({fold(name): name for name in [*being.skills, *library.names(("stats",))]}.values())


def read_skill(
    form: Form[Story], being: Being, skills: list[str] | None = None, prefix: str = "", default: str | None = None
) -> str:
    """Ask which of some skills is rolled, or which of all. With no default, the best is filled in."""
    totals = being.totals(skills) if skills else skill_totals(form.library, being)
    return form.pick(
        f"{prefix}skill",
        "Skill",
        skills or totals,
        default=default or next(iter(totals)),
        note=lambda name: signed(totals[name]),
        called=form.world.stat_label,
    )


def read_any_skill(form: Form[Story], name: str, label: str, default: str | None = None) -> str:
    """Ask for a skill that is nobody's in particular."""
    return form.pick(name, label, form.library.names(("stats",)), default=default, called=form.world.stat_label)


def skill_roll(world: Story, being: Being, bonuses: Bonuses, label: str, dice: str = "") -> Roll:
    """Four Fate dice, or other `dice`, with some bonuses and the rank of the skill that they settle on."""
    mods = [Mod(being.rank(bonuses.stat), world.stat_label(bonuses.stat))] if bonuses.stat else []
    return bonuses.join(Roll(label=label, dice=dice or "4dF", by=being.id, mods=mods))


def read_effort(
    costs: PendingCosts,
    being: Being,
    roll: Roll,
    prefix: str = "",
    tags: list[Tag] | None = None,
    own: str | None = None,
    **options: Any,
) -> Effort:
    """Ask for the tags on a roll, and for anything else to add, which is under the prefix `own` if that is given."""
    form, world = costs.form, costs.form.world
    tagging = costs.read_tags(prefix, being, taggable(world, being) if tags is None else tags, **options)
    roll.mods += read_modifier(form, prefix if own is None else own)
    tagging.add_to(roll)
    # A standing order is answered from the table's own seat, but its tags are still a player's.
    is_a_players = not form.seat.gm or (not form.seat.id and world.player_of(being) is not None)
    needs_yes = bool(tagging.tags) and world.house_rules.approve_tags and is_a_players
    return Effort(being.id, roll, tagging, needs_yes, world.house_rules.tag_after_roll)


def set_against(roll: Roll, world: Story, difficulty: int) -> Roll:
    """Give a roll the bands of a Challenge against a difficulty, and return it."""
    roll.bands = [
        Band("Succeeds notably", difficulty + NOTABLE, "good"),
        Band("Succeeds", difficulty + (not world.house_rules.ties_succeed), "good"),
        Band("Fails", difficulty - NOTABLE + 1, "bad"),
        Band("Fails notably", None, "bad"),
    ]
    roll.against = rung(difficulty)
    return roll


def opposed(roll: Roll, world: Story, other: Roll) -> Roll:
    """A copy of a roll that must beat another."""
    whole = set_against(structs.replace(roll, versus=other), world, 0)
    whole.against = ""
    return whole


def verdict(shifts: int, succeeded: bool) -> str:
    """A Challenge's result in words."""
    by = f" by {abs(shifts)}" if shifts else " on a tie"
    return f"{'succeeds' if succeeded else 'fails'}{by}{'. Notable!' if abs(shifts) >= NOTABLE else ''}"


class Challenge(RollStep[Story], tag="moonlands.challenge"):
    """Rolls one Challenge, with any question about tags before or after, and passes its shifts on to `then`."""

    effort: Effort
    difficulty: int = 0
    defence: Effort | None = None
    then: Then | None = None
    # Set once the dice have fallen.
    shifts: int | None = None

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        return [self.defence.who, *self.effort.unfinished()] if self.defence else [self.effort.who]

    def may_roll_unattended(self, world: Story) -> bool:
        return not any(world.leader(world.character(one.who)).conceding for one in self._sides(world))

    def on_cancel(self, play: Play[Story]) -> None:
        for effort in self._sides(play.world) if self.shifts is None else ():
            effort.give_back(play)

    def _sides(self, world: Story) -> list[Effort]:
        return [one for one in (self.effort, self.defence) if one and world.find(one.who)]

    def _hides_shifts(self) -> bool:
        return any(side.roll.hides_odds for side in (self.effort, self.defence) if side)

    def _unagreed(self, world: Story) -> Effort | None:
        return next((one for one in self._sides(world) if one.needs_yes), None)

    def _late_tags(self, world: Story, effort: Effort) -> list[Tag]:
        being, used = world.character(effort.who), [tag.id for tag in effort.tagging.tags]
        if not (effort.may_add and being.is_active) or 0 < world.house_rules.max_tags <= len(used):
            return []
        return [tag for tag in taggable(world, being) if tag.id not in used and (tag.free or world.purse(being).fate)]

    def _adding(self, world: Story) -> Effort | None:
        return next((one for one in self._sides(world) if self._late_tags(world, one)), None)

    def ask(self, world: Story) -> Ask | None:
        if effort := self._unagreed(world):
            tags = listed(f"“{tag.name}”" for tag in effort.tagging.tags)
            return Ask(
                title=f"Do {world.character(effort.who).name}’s tags fit?",
                text=f"For {effort.roll.label}. {tags}: {effort.tagging.why}",
                holds=[effort.who],
                rule="Aspects",
            )
        return super().ask(world)

    def ask_after_dice(self, world: Story) -> Ask | None:
        if effort := self._adding(world):
            shifts = (self.shifts or 0) * (1 if effort is self.effort else -1)
            margin = "" if self._hides_shifts() else f"{abs(shifts)} "
            text = f"You are {margin}{'ahead' if shifts > 0 else 'behind'}." if shifts or not margin else "It is a tie."
            title = f"{world.character(effort.who).name}: any more tags?"
            return Ask(title=title, text=text, who=[effort.who], default={}, holds=[effort.who], rule="Aspects")
        return None

    def answer(self, form: Form[Story]) -> Steps:
        if effort := self._unagreed(form.world):
            self._judge(form, effort)
            return [structs.replace(self)]
        return super().answer(form)

    def answer_after_dice(self, form: Form[Story]) -> Steps:
        if effort := self._adding(form.world):
            self._add(form, effort)
        return [structs.replace(self)]

    def _judge(self, form: Form[Story], effort: Effort) -> None:
        tags = effort.tagging.tags
        kept = form.picks("allow", "Allow", tags, default=tags)
        struck = Tagging([tag for tag in tags if tag not in kept])
        if names := listed(f"“{tag.name}”" for tag in struck.tags):
            form.will(f"Strikes {names}, and gives back what was spent")
        else:
            form.will(f"Allows {'the tag' if len(tags) == 1 else 'every tag'}, for {signed(TAG * len(tags))}")
        play = form.done()
        struck.refund(play, play.world.character(effort.who))
        for tag in struck.tags:
            effort.roll.mods.remove(Mod(TAG, tag.name))
        self._shift(effort, -len(struck.tags))
        effort.tagging.tags, effort.needs_yes = kept, False
        play.say(
            f"Struck, and given back: {listed(tag.name for tag in struck.tags)}." if struck.tags else "The tags stand."
        )

    def _add(self, form: Form[Story], effort: Effort) -> None:
        being, rules = form.world.character(effort.who), form.world.house_rules
        most = rules.max_tags - len(effort.tagging.tags) if rules.max_tags else None
        more = PendingCosts(form).read_tags("", being, self._late_tags(form.world, effort), most=most)
        form.button = "Tag them" if more.tags else "Let it stand"
        added = signed(TAG * len(more.tags)) if more.tags else "nothing"
        form.will(f"Adds {added} to {being.name}’s roll")
        play = form.done()
        more.pay(play, being)
        more.add_to(effort.roll)
        self._shift(effort, len(more.tags))
        effort.tagging, effort.may_add = more, False
        effort.needs_yes = bool(more.tags) and rules.approve_tags and not form.seat.gm
        if not more.tags:
            play.say(f"{being.name} lets it stand.")

    def _shift(self, effort: Effort, tags: int) -> None:
        if self.shifts is not None:
            self.shifts += TAG * tags * (1 if effort is self.effort else -1)
        if effort.total is not None:
            effort.total += TAG * tags

    def _succeeds(self, world: Story) -> bool:
        assert self.shifts is not None
        return self.shifts > 0 or (self.shifts == 0 and world.house_rules.ties_succeed)

    @property
    def is_thrown(self) -> bool:
        return self.shifts is not None

    def call_off_if_moot(self, play: Play[Story]) -> bool:
        if self.defence and not ((defender := play.world.find(self.defence.who)) and defender.is_active):
            self.effort.call_off(play, is_rolled=self.is_thrown)
            return True
        return False

    def on_resume(self, play: Play[Story]) -> None:
        assert self.shifts is not None
        succeeds = self._succeeds(play.world)
        told = ("succeeds" if succeeds else "fails") if self._hides_shifts() else verdict(self.shifts, succeeds)
        play.say(sentence(f"In the end it {told}"))

    def trigger_traits(self, play: Play[Story]) -> None:
        succeeded = self._succeeds(play.world)
        for side in self._sides(play.world):
            if side.total is not None:
                after_roll(play, side.roll, side.total, is_miss=succeeded != (side is self.effort))

    def apply_result(self, play: Play[Story]) -> Steps:
        if self.then is None:
            return []
        return [structs.replace(self.then, shifts=self.shifts, succeeded=self._succeeds(play.world))]

    def throw(self, play: Play[Story]) -> None:
        roll = opposed(self.effort.roll, play.world, self.defence.roll) if self.defence else self.effort.roll
        outcome = play.roll(roll)
        shifts = outcome.total - self.difficulty if outcome.margin is None else outcome.margin
        result = verdict(shifts, outcome.tone == "good")
        outcome.verdict = (
            f"{word(outcome.total)}: {outcome.band.lower() if roll.veiled and not self.defence else result}"
        )
        self.effort.total = outcome.total
        if self.defence and (defence := play.lines[-1].roll):
            defence.verdict, self.defence.total = word(defence.total), defence.total
        self.shifts = shifts


class TaggedMove(Challenge, tag="moonlands.tagged_move", kw_only=True):
    """Rolls a pack's move that has tags. As in any Challenge, they may need a yes, and come back if it is cancelled."""

    move: MoveRoll

    def involves(self) -> Sequence[str]:
        return self.move.involves()

    def run(self, play: Play[Story]) -> Steps:
        # The Storyteller may have struck some tags from the effort's copy of the roll.
        return structs.replace(self.move, roll=self.effort.roll).run(play)
