"""Rest, and mending Wounds."""

from tableside.engine.actions import action
from tableside.engine.endings import why_harm_pending
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Outcome
from tableside.engine.steps import Steps
from tableside.engine.text import counted, sentence
from tableside.games.two_d6.acting import (
    SUCCESS,
    against_dc,
    read_actor,
    read_roll,
    use_action,
    why_no_turn,
    why_not_free,
)
from tableside.games.two_d6.adventurers import Adventurer, Wound
from tableside.games.two_d6.rerollable_rolls import RerollableRoll
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.wounds import describe_penalty, mend_worst, mend_wound, wound_names
from tableside.kit.homebrew.periods import take_rest
from tableside.kit.homebrew.roll_forms import show_roll

MENDING_DC = 10


class Mend(RerollableRoll, tag="2d6.mend"):
    """Rolls to mend one Wound."""

    patient: str
    wound: str

    def participants(self, world: Adventure) -> list[Adventurer]:
        """Return the healer and the patient. Raises `Gone` if either has left."""
        return [world.character(self.roll.by), world.character(self.patient)]

    def resolve(self, play: Play[Adventure], outcome: Outcome) -> Steps:
        """Remove the Wound on a success, and log the result either way. Do nothing if the Wound is already gone."""
        patient = play.world.character(self.patient)
        for wound in [wound for wound in patient.wounds if wound.id == self.wound]:
            if outcome.band == SUCCESS:
                mend_wound(play, patient, wound)
            else:
                play.say(f"The Wound is not mended: {sentence(wound.name)}")
        return []


def _why_tried(wound: Wound) -> str | None:
    """Return a refusal message if someone has already tried to mend this Wound since the last rest, or else None."""
    return "Someone has already tried to mend this Wound. You can try again after a rest." if wound.tried else None


@action("Mend a Wound", group="Rest", rule="Rest", icon="bandage", keywords="heal first aid cure")
def mend(form: Form[Adventure]) -> Steps:
    """Roll a Knowledge check against DC 10 to heal one Wound. Each Wound gets only one try between rests."""
    # This uses the healer's Action, and uses up the Wound's one roll whatever the result.
    wounded = [character for character in form.world.in_play() if character.wounds]
    if not wounded:
        form.refuse("Nobody is wounded.")
    able = [one for one in form.world.in_play() if one.is_party and not (why_no_turn(form, one) or why_not_free(one))]
    best = max(able, key=lambda one: one.score("knowledge", form.world.house_rules), default=None)
    healer = read_actor(form, label="Healer", default=best)
    wounded.sort(key=lambda one: one.is_party != healer.is_party)
    friends = [one for one in wounded if one.is_party == healer.is_party]
    # `min` gives None if any of the patient's Wounds is still untried.
    patient = form.aim(
        "patient",
        "Patient",
        wounded,
        friends or [one for one in wounded if one.is_party],
        why_not=lambda one: why_harm_pending(form, one) or min(map(_why_tried, one.wounds), key=bool),
    )
    names = wound_names(patient)
    wound = form.pick(
        "wound",
        "Wound",
        patient.wounds,
        why_not=_why_tried,
        called=lambda one: names[one.id],
        note=lambda one: describe_penalty(form.world, one),
    )
    label = f"Mend {patient.name}: {names[wound.id]}"
    roll = read_roll(form, healer, "knowledge", label, "Mend")
    show_roll(form, against_dc(roll, MENDING_DC))
    use_action(form.done().world, healer)
    wound.tried = True
    return [Mend(patient.id, wound.id, roll=roll)]


@action("Rest", group="Rest", who="gm", rule="Rest", icon="tent", keywords="heal recover sleep camp")
def rest(form: Form[Adventure]) -> None:
    """After any rest, the heroes can try again to mend each Wound. Each week of rest or travel also heals one Wound."""
    # Each week mends one Wound of each character who rests, the worst first. The rest also ends the pack traits, and
    # resets the counters, that last until one.
    if form.world.turns:
        form.refuse("Nobody can rest during a fight. End the fight first.")
    weeks = form.number(
        "weeks", "How long, in weeks", most=52, suggest={0: "A short rest", 1: "A week", 2: "Two weeks"}
    )
    present = form.world.in_play()
    resting = form.picks(
        "characters",
        "Who rests",
        present,
        default=[one for one in present if one.is_party],
        why_not=lambda one: why_harm_pending(form, one),
    )
    for character in present:
        if character.is_party and (reason := why_harm_pending(form, character)):
            form.warn(f"{character.name} does not rest. {reason}")
    play = form.done()
    play.say(
        f"The party rests or travels for {counted(weeks, 'week')}."
        if weeks
        else "The party takes a short rest. They can try once to mend each Wound."
    )
    for character in resting:
        mend_worst(play, character, weeks)
        for wound in character.wounds:
            wound.tried = False
    take_rest(play, resting)
