"""Damage, Wounds and passing out, and the GM's actions for dealing damage and editing Wounds."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import structs

from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.common_fields import read_modifier
from tableside.engine.editing import wants_removal
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Band, Mod, Outcome, Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.text import capital, listed, sentence, signed, told_apart, whole_number
from tableside.games.two_d6.acting import defence_context
from tableside.games.two_d6.adventurers import Adventurer, Wound
from tableside.games.two_d6.content_types import damage_dice, damage_faults
from tableside.games.two_d6.rerollable_rolls import RerollableRoll, Setback
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.wound_tables import Injury, wound_table
from tableside.kit.form_defaults import heroes_first
from tableside.kit.homebrew.events import event_steps
from tableside.kit.homebrew.harm_reactions import HarmComing
from tableside.kit.homebrew.onlookers import harm_must_wait
from tableside.kit.homebrew.roll_forms import read_bonuses
from tableside.kit.random_tables.results import RowEffects
from tableside.kit.random_tables.rolling import ApplyRow, Rolling, RollOnTable
from tableside.kit.random_tables.table_types import TableRow

WOUNDS = {"Two Wounds": 2, "One Wound": 1, "Graze": 0}
WOUND_HELP = "Damage must beat Armor by 4 to deal a Wound, or by 8 to deal two."
CHAIN_HELP = "If every damage die shows its maximum, they are all rolled again and added."


def _bands(armor: int) -> list[Band]:
    """Return the bands of a damage roll: one Wound from 4 plus `armor`, two from 8 plus `armor`, and a graze below."""
    return [Band("Two Wounds", 8 + armor, "good"), Band("One Wound", 4 + armor), Band("Graze", None, "bad")]


def damage_roll(by: str | None, target: Adventurer, damage: str, armor: int) -> Roll:
    """Build a damage roll against `armor`. `WOUNDS` gives the number of Wounds for each of its bands.

    On their maximum, the dice roll again. `by` is the id of the attacker, if there is one. If `damage` is not valid
    dice, 1d3 is used.
    """
    dice, flat = damage_dice(damage) or ("1d3", 0)
    return Roll(
        label="Damage",
        by=by,
        at=target.id,
        dice=dice,
        chain=True,
        mods=[Mod(flat, "weapon")] if flat else [],
        bands=_bands(armor),
        against=f"Armor {armor}",
        veiled=target.visibility != "shown",
    )


def wound_steps(world: Adventure, target: Adventurer, wounds: int, was_out: bool, by: str | None = None) -> Steps:
    """Return the steps that deal some Wounds and then trigger the target's traits, or no steps if `wounds` is 0.

    Armor is not applied, but the target or someone nearby may react first. `was_out` says whether the target was
    already unconscious when the blow was aimed, in which case a Wound kills. `by` is the id of the attacker.
    """
    if wounds and target.is_active and harm_must_wait(world, target):
        return [WoundsComing(victim=target.id, harm=wounds, by=by, was_out=was_out)]
    return _injure_steps(target, wounds, was_out, by)


class WoundsComing(HarmComing[Adventure], tag="2d6.wounds_coming", kw_only=True):
    """Lets a character react to some Wounds, and then deals those that are left."""

    was_out: bool

    def taken_by(self, victim: str) -> "WoundsComing":
        """Return the step for someone who takes the Wounds in the victim's place. Nobody else can then step in.

        `was_out` is cleared, so the Wounds can kill them only under the house rule "Overkill".
        """
        # Whoever steps in was not lying unconscious when the blow was aimed.
        return structs.replace(super().taken_by(victim), was_out=False)

    def deal(self, play: Play[Adventure], victim: Adventurer) -> Steps:
        """Return a step for each Wound that is left, and then those that trigger the victim's traits."""
        return _injure_steps(victim, self.harm, self.was_out, self.by)


def _injure_steps(target: Adventurer, wounds: int, was_out: bool, by: str | None) -> Steps:
    """Return a step for each Wound, and then those that trigger the target's traits. Nobody can react first."""
    return [
        *(Injure(target.id, was_out) for _ in range(wounds)),
        *(event_steps(target, "harmed", by) if wounds else ()),
    ]


def setback_from_wounds(world: Adventure, target: Adventurer, wounds: int, was_out: bool) -> Setback | None:
    """Return the `Setback` if this many more Wounds would kill the target or make them pass out, or else None.

    `was_out` says whether the target was already unconscious when the blow was aimed. Only such a blow kills, unless
    the house rule "Overkill" is on.
    """
    past = len(target.wounds) + wounds - target.can_bear
    if not (wounds and target.is_active) or past <= 0:
        return None
    if (target.unconscious and was_out) or (world.house_rules.overkill and past > 1):
        return Setback(target, "die", fatal=True)
    return None if target.unconscious else Setback(target, "pass out")


class Damage(RerollableRoll, tag="2d6.damage"):
    """Rolls damage, and goes on to deal the resulting Wounds."""

    target: str
    was_out: bool
    """Whether the target was already unconscious when the blow was aimed."""

    is_pressing: ClassVar[bool] = True

    def participants(self, world: Adventure) -> list[Adventurer]:
        """Return the target, and any attacker who is still at the table. Raises `Gone` if the target has left."""
        return [world.character(self.target), *filter(None, [world.find(self.roll.by)])]

    def involves(self) -> Sequence[str]:
        """Return only the target's id, and not the attacker's."""
        return [self.target]

    def setback(self, world: Adventure, outcome: Outcome) -> Setback | None:
        """Return the target's setback if this outcome's Wounds would knock them out or kill them, or else None."""
        return setback_from_wounds(world, world.character(self.target), WOUNDS[outcome.band], self.was_out)

    def resolve(self, play: Play[Adventure], outcome: Outcome) -> Steps:
        """Return the steps that deal this outcome's Wounds. A graze is only logged."""
        target = play.world.character(self.target)
        if not WOUNDS[outcome.band]:
            why = "" if self.roll.veiled else ", because damage must beat Armor by 4"
            play.say(f"{target.name} takes no Wound{why}.")
        return wound_steps(play.world, target, WOUNDS[outcome.band], self.was_out, self.roll.by)


class Injure(Step[Adventure], tag="2d6.injure"):
    """Deals one Wound. It kills a target who was already unconscious, and otherwise goes on to the wound table."""

    target: str
    was_out: bool
    """Whether the target was already unconscious when the blow was aimed."""

    def run(self, play: Play[Adventure]) -> Steps:
        """Kill an unconscious target if the blow was aimed at them in that state, or if "Overkill" is on.

        Otherwise return the step that rolls on the wound table. A target who is dead or has left is not affected.
        """
        target = play.world.character(self.target)
        if not target.is_active:
            return []
        if target.unconscious and (self.was_out or play.world.house_rules.overkill):
            target.status = "dead"
            play.say(f"{target.name} dies.", role="grave")
            return []
        table = wound_table(play.library)
        roll = Roll(label=f"{target.name}’s Wound", dice=table.dice, table=[one.name for one in table.injuries])
        return [NameWound(target.id, table.injuries, roll=roll)]


class NameWound(RerollableRoll, tag="2d6.name_wound"):
    """Rolls on the wound table, and writes the injury on the sheet."""

    target: str
    table: list[Injury]
    """The injury for each total, from 1 up."""

    is_pressing: ClassVar[bool] = True

    def participants(self, world: Adventure) -> list[Adventurer]:
        """Return only the target, since the roll has no roller. Raises `Gone` if they have left."""
        return [world.character(self.target)]

    def involves(self) -> Sequence[str]:
        """Return a list of just the id of the character who is wounded."""
        return [self.target]

    def setback(self, world: Adventure, outcome: Outcome) -> Setback | None:
        """Return a setback if this injury's penalty to Grit would knock out a target whom the Wound alone would not."""
        target, injury = world.character(self.target), self.table[outcome.total - 1]
        bears = target.can_bear + (injury.penalty if injury.attribute == "grit" else 0)
        return Setback(target, "pass out") if bears <= len(target.wounds) < target.can_bear else None

    def resolve(self, play: Play[Adventure], outcome: Outcome) -> Steps:
        """Write the rolled injury on the target's sheet, and log it.

        If it has text to roll or effects to apply, return a `DescribeWound` step to do that instead.
        """
        target, injury = play.world.character(self.target), self.table[outcome.total - 1]
        if not injury.is_plain:
            return [DescribeWound("", target.id, injury=injury)]
        add_wound(play, target, injury)
        return []


class DescribeWound(RollOnTable, tag="2d6.describe_wound", kw_only=True):
    """Rolls the dice and the tables in an injury's text, writes it on the sheet, and applies its effects."""

    injury: Injury

    def run(self, play: Play[Adventure]) -> Steps:
        """Roll what is in the injury's text, write the Wound on the sheet, and return the steps for its effects."""
        target, injury, rolling = play.world.character(self.character), self.injury, Rolling(play, self)
        rolled = rolling.words_of(injury.text, is_hidden=False).public[: limits.NOTES]
        name, text = TableRow(name=injury.name, text=rolled).name_and_text()
        add_wound(play, target, structs.replace(injury, name=name, text=text))
        own = [ApplyRow(target.id, RowEffects(name, injury.you, injury.party))] if injury.you or injury.party else []
        return [*own, *rolling.effect_steps()]


def add_wound(play: Play[Adventure], target: Adventurer, injury: Injury) -> None:
    """Write an injury on a character's sheet as a new Wound, and log it.

    Its text is not rolled, and its effects are not applied. Passing out is left to `update_consciousness`.
    """
    id = play.world.new_id("w")
    wound = Wound(id=id, name=injury.name, attribute=injury.attribute, penalty=injury.penalty, text=injury.text)
    target.wounds.append(wound)
    description = f" {sentence(capital(wound.text))}" if wound.text else ""
    play.say(f"{target.name} is wounded: {sentence(describe_wound(play.world, wound))}{description}")


def describe_penalty(world: Adventure, wound: Wound) -> str:
    """Describe a Wound's penalty, such as "−1 Grit", or return "" if it has none."""
    if not wound.attribute:
        return ""
    return f"{signed(wound.penalty)} {world.attributes()[wound.attribute]}{', mitigated' if wound.mitigated else ''}"


def describe_wound(world: Adventure, wound: Wound, name: str = "") -> str:
    """Return a Wound's name, or `name` if that is given, followed by its penalty if it has one."""
    penalty = describe_penalty(world, wound)
    return f"{name or wound.name} ({penalty})" if penalty else name or wound.name


def wound_names(character: Adventurer) -> dict[str, str]:
    """Return the name of each of a character's Wounds, by its id. Those with the same name are numbered by age."""
    names = told_apart([wound.name for wound in character.wounds])
    return {wound.id: name for wound, name in zip(character.wounds, names, strict=True)}


def mend_wound(play: Play[Adventure], character: Adventurer, wound: Wound) -> None:
    """Remove a Wound from a character, and log it. Waking up is left to `update_consciousness`."""
    character.wounds.remove(wound)
    play.say(f"{character.name} recovers from a Wound: {sentence(wound.name)}")


def mend_worst(play: Play[Adventure], character: Adventurer, count: int) -> None:
    """Remove and log up to `count` Wounds, starting with the largest penalty, even a mitigated one.

    Among equals, the oldest is mended first.
    """
    for wound in sorted(character.wounds, key=lambda wound: wound.penalty)[:count]:
        mend_wound(play, character, wound)


def is_taking_another_wound(play: Play[Adventure], character: Adventurer) -> bool:
    """Whether the running action is about to give a conscious character a Wound, so that passing out can wait for it.

    It cannot wait if that Wound would then kill them, or if play has paused for a question.
    """
    if character.unconscious:
        return False
    match play.action.steps[:1]:
        case [Injure() as step]:
            return step.target == character.id and not (step.was_out or play.world.house_rules.overkill)
        case [NameWound() as step]:
            return step.target == character.id and step.ask(play.world) is None
        case [DescribeWound() as step]:
            return step.character == character.id
    return False


def update_consciousness(play: Play[Adventure], character: Adventurer) -> None:
    """Make a character pass out or wake up if their Wounds now require it, and log the change.

    Someone who is dead or has left is not changed.
    """
    is_out = bool(character.wounds) and len(character.wounds) > character.can_bear
    if is_out != character.unconscious and character.is_active:
        character.unconscious = is_out
        news = f"{character.name} {'passes out' if is_out else 'comes to'}."
        play.say(news, gm_only=character.is_hidden, role="grave" if is_out and character.hero else "")


@action("Deal damage", group="Fight", who="gm", rule="Wounds", icon="heart-crack", keywords="harm hurt hp")
def harm(form: Form[Adventure]) -> Steps:
    """Hurt some characters without an attack, as with a trap, a fall or a fire. Each gets a separate roll."""
    # Damage is dice or a plain number. Either way it is compared with each target's Armor, to give up to two Wounds.
    targets = form.aims("target", "To", form.world.in_play(), none="There is nobody here.")
    damage = form.text(
        "damage",
        "Damage",
        "d6",
        suggest=["d4", "d6", "d8", "2d6", "4", "8"],
        help=f"Dice such as 2d6, or a number. {WOUND_HELP} {CHAIN_HELP}",
    )
    armor_counts = form.flag("armor", "Subtract their Armor", True)
    cause = form.text("cause", "Cause, such as a falling rock", required=False)
    flat = whole_number(damage)
    for fault in damage_faults(damage) if flat is None else ():
        form.problem("damage", fault)
    guards = read_bonuses(form, None, *(defence_context(one, "Armor") for one in targets if armor_counts)).numbers
    armors = [max(0, one.armor + ticked.total) for one, ticked in zip(targets, guards, strict=False)]
    rolls = [damage_roll(None, one, damage, armors[at] if armors else 0) for at, one in enumerate(targets)]
    mods = read_modifier(form) if flat is None else []
    for target, roll in zip(targets, rolls, strict=True):
        roll.mods += mods
        if flat is None and len(targets) == 1:
            form.odds(roll)
        elif flat is None:
            roll.label = f"Damage to {target.name}"
            form.own_dice(roll, f"{target.id}_faces", roll.label)
        if setback := setback_from_wounds(form.world, target, WOUNDS[_worst_band(roll, flat)], target.unconscious):
            form.warn(f"{target.name} {'could' if flat is None else 'will'} {setback.what}.")
    play = form.done()
    play.say(sentence(f"Damage to {listed(one.name for one in targets)}{', from ' + cause if cause else ''}"))
    return play.each("Deal damage", [_hurt(play, *pair, flat) for pair in zip(targets, rolls, strict=True)])


def _worst_band(roll: Roll, flat: int | None) -> str:
    """Return the name of the band that `flat` damage falls in or, if `flat` is None, of the most harmful band."""
    return next(band.name for band in roll.bands if flat is None or band.least is None or flat >= band.least)


def _hurt(play: Play[Adventure], target: Adventurer, roll: Roll, flat: int | None) -> Steps:
    """Return the steps that deal the GM's damage to one target: `roll`, or the Wounds of `flat` damage if it is given.

    Flat damage is compared with the roll's bands, and its result is logged at once.
    """
    if flat is None:
        return [Damage(target.id, target.unconscious, roll=roll)]
    band = _worst_band(roll, flat)
    result = band if WOUNDS[band] else "no Wound, because damage must beat Armor by 4"
    play.note(target, f"{target.name} takes {flat} damage against {roll.against}: {result}.")
    return wound_steps(play.world, target, WOUNDS[band], target.unconscious)


@action("Add or change a Wound", group="Corrections", who="gm", rule="Wounds", icon="bandage")
def wound(form: Form[Adventure]) -> None:
    """Add a Wound without rolling. You can also rename a Wound, give it a penalty or remove it."""
    character = form.actor(heroes_first(form.world.characters))
    names = wound_names(character)
    old = form.maybe(
        "wound",
        "Wound",
        character.wounds,
        nothing="A new one",
        called=lambda one: names[one.id],
        note=lambda one: describe_penalty(form.world, one),
    )
    if old and wants_removal(form):
        mend_wound(form.done(), character, old)
        return
    new = Wound(id="", name=form.text("name", "Name", old.name if old else ""), tried=bool(old and old.tried))
    new.text = form.prose("text", "Description", old.text if old else "")
    new.attribute = form.optional(
        "attribute", "Penalty to", form.world.attributes(), "Nothing", old.attribute if old else None
    )
    if new.attribute:
        new.penalty = form.number("penalty", "Penalty", (old and old.penalty) or -1, least=-9, most=-1)
        new.mitigated = form.flag(
            "mitigated", "Mitigated: care or rest has lifted the penalty", bool(old and old.mitigated)
        )
    play = form.save()
    new.id = old.id if old else play.world.new_id("w")
    if old:
        character.wounds[character.wounds.index(old)] = new
        play.say(
            f"{character.name}’s Wound, {describe_wound(play.world, old)}, is now "
            f"{sentence(describe_wound(play.world, new))}"
        )
    else:
        character.wounds.append(new)
        play.say(f"{character.name} is wounded: {sentence(describe_wound(play.world, new))}")
