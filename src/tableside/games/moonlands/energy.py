"""Stress, consequences, and being taken out.

Harm and magic both add stress to a character's Energy track. A magi whose stress would overflow must absorb the excess
with consequences, which are new Aspects, or be taken out. A creature whose track fills is undreamed, and leaves play.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import ClassVar

from msgspec import Struct

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import listed, sentence
from tableside.games.moonlands.characters import SEVERITIES, Aspect, MoonlandsCharacter, Severity
from tableside.games.moonlands.state import Story
from tableside.kit.homebrew.characters import Spent
from tableside.kit.homebrew.events import event_steps
from tableside.kit.homebrew.harm_reactions import HarmComing
from tableside.kit.homebrew.onlookers import harm_must_wait

PERMANENT_KINDS = ("High Concept", "Trouble", "Past", "Extreme")


def undream(
    play: Play[Story], creature: MoonlandsCharacter, message: str = "is undreamed", *, rests: bool = True
) -> None:
    """Take the creature out of play, and log its name followed by `message`.

    A wild creature is marked as taken out. A summoned one is removed from the world, and its magi keeps the record of
    its spent uses. If `rests`, and there is a conflict, its Ring cannot be used until the magi's next turn.
    """
    world = play.world
    play.say(f"{creature.name} {message}.", gm_only=creature.is_hidden)
    if creature.magi is None:
        creature.status = "out"
        return
    for ring in world.leader(creature).rings:
        if rests and ring.id == creature.ring and world.turns is not None:
            ring.resting = True
    # Store its spent uses on the magi, so that summoning it again does not restore them.
    world.leader(creature).spent += [Spent(f"{creature.ring}: {one.what}", one.per) for one in creature.spent]
    world.characters.remove(creature)
    world.fight.remove_absent_fighters()


def add_stress(play: Play[Story], character: MoonlandsCharacter, stress: int, *, is_paid: bool = False) -> None:
    """Add stress, up to the end of the character's track, and log it. With `is_paid`, the log calls it Energy paid.

    Any excess is ignored. Use the `Stress` step for harm that can cause consequences or take someone out.
    """
    character.stress = min(play.world.capacity(character), character.stress + stress)
    told = f"pays {stress or 'no'} Energy" if is_paid else f"takes {stress or 'no'} stress"
    if character.visibility == "veiled" and stress and not is_paid:
        play.say(f"{character.name} takes stress.")
    play.note(character, f"{character.name} {told}: {play.world.energy_in_words(character)}.")


def recover(play: Play[Story], character: MoonlandsCharacter, stress: int) -> None:
    """Remove up to `stress` points of the character's stress, and log it if there was any to remove."""
    if recovered := min(stress, character.stress):
        character.stress -= recovered
        play.note(character, f"{character.name} recovers {recovered} Energy.")


def take_out(play: Play[Story], character: MoonlandsCharacter, winner: str) -> None:
    """Mark the character as taken out, fill their track, and log it.

    `winner` is the name of whoever gets to describe how it happens, or "" for nobody.
    """
    character.status, character.stress = "out", play.world.capacity(character)
    play.say(f"{character.name} is taken out{f', and {winner} describes how' if winner else ''}.", role="grave")


def overflow(world: Story, character: MoonlandsCharacter, stress: int) -> int:
    """Return how many of `stress` more points would not fit on the character's track."""
    return max(0, character.stress + stress - world.capacity(character))


def smallest_to_absorb(world: Story, slots: list[Severity], needed: int) -> list[Severity] | None:
    """Return the smallest set of `slots` that absorbs `needed` stress, or None if all of them together do not.

    The Extreme consequence is used only if nothing else is enough, because it is permanent.
    """
    sets = (list(some) for size in range(len(slots) + 1) for some in combinations(slots, size))
    sufficient = [some for some in sets if world.absorbs(*some) >= needed]
    return min(sufficient, key=lambda some: ("extreme" in some, world.absorbs(*some), len(some)), default=None)


def placeholder_name(kind: str) -> str:
    """Return the placeholder name that a consequence has until its player describes it."""
    return f"{kind} consequence, yet to be named"


def _with_article(severity: Severity) -> str:
    """Return the severity with its article, such as "a Minor" or "an Extreme"."""
    return f"{'an' if severity == 'extreme' else 'a'} {severity.title()}"


class Consequence(Struct):
    """A consequence that a magi has chosen to take."""

    severity: Severity
    words: str
    # For an Extreme consequence, the id of the Aspect that it replaces.
    replaces: str | None = None

    def take(self, play: Play[Story], magi: MoonlandsCharacter) -> None:
        """Add the consequence to the magi's sheet as an Aspect, remove any Aspect that it replaces, and log it.

        This also marks the Extreme slot as used if it is that one, and counts toward the Fate points for conceding.
        """
        kind = self.severity.title()
        lost = [aspect for aspect in magi.aspects if aspect.id == self.replaces]
        magi.aspects = [aspect for aspect in magi.aspects if aspect not in lost]
        magi.aspects.append(Aspect(play.world.new_id("a"), self.words or placeholder_name(kind), kind))
        magi.extreme_used |= self.severity == "extreme"
        if play.world.fight.includes(magi) or (magi.behind and magi.conceding):
            magi.consequences_in_conflict += 1
        words = f": {self.words}" if self.words else ""
        play.say(sentence(f"{magi.name} takes {_with_article(self.severity)} consequence{words}"))
        for aspect in lost:
            play.note(magi, f"It permanently replaces “{aspect.name}”.")


def read_consequences(
    form: Form[Story], magi: MoonlandsCharacter, prefix: str, label: str, default: list[Severity], when: str = ""
) -> list[Consequence]:
    """Ask which consequences the magi takes and for their descriptions, and return them without applying them.

    `default` holds the severities to tick, but the Extreme one is never ticked. If it is chosen, the form also asks
    which Aspect it replaces. `when` starts the sentence in the form's preview, such as "If the summoning succeeds, ".
    """
    slots = form.picks(
        f"{prefix}consequences",
        label,
        magi.free_slots(),
        default=[slot for slot in default if slot != "extreme"],
        called=str.title,
        note=lambda slot: (
            f"absorbs {form.world.absorbs(slot)}" + (", and replaces an Aspect for good" if slot == "extreme" else "")
        ),
    )
    taken = []
    takes = f"{when}{magi.name} takes {listed(_with_article(slot) for slot in SEVERITIES if slot in slots)} consequence"
    permanent = [aspect for aspect in magi.aspects if aspect.kind in PERMANENT_KINDS and "extreme" in slots]
    replaced = None
    if permanent:
        # Preview this first, because the form stops at the next field until an Aspect is chosen.
        form.will(f"{takes}, and loses an Aspect for good: choose which")
        replaced = form.aim(f"{prefix}replaces", "Aspect to replace for good", permanent[::-1])
        form.outcomes.pop()
        takes += f", and loses the Aspect “{replaced.name}” for good"
    for slot in slots:
        words = form.text(
            f"{prefix}{slot}",
            f"Name the {slot.title()} consequence",
            required=False,
            help="For example, “Sprained ankle”. You can also name it later.",
        )
        taken.append(Consequence(slot, words, replaced.id if replaced and slot == "extreme" else None))
    if slots:
        form.will(takes)
    return taken


def absorbed(world: Story, consequences: list[Consequence]) -> int:
    """Return the total stress that the consequences absorb."""
    return world.absorbs(*(one.severity for one in consequences))


class Stress(Step[Story], tag="moonlands.stress"):
    """Deals stress to a character, and triggers their traits that respond to harm.

    If it would overflow a magi's track, they choose between absorbing it with consequences and being taken out. A magi
    who cannot absorb enough, or an ordinary foe, is taken out without a question. A creature's track just fills, and
    `update_tracks` then undreams it.
    """

    being: str
    """The id of the character who takes the stress."""
    stress: int
    winner: str = ""
    """The name of whoever describes how they are taken out."""
    by: str | None = None
    """The id of whoever deals it."""
    is_cost: bool = False
    """True if it is the cost of magic, which does not trigger moves that respond to harm."""

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return the id of the character who takes the stress. Whoever deals it is not included."""
        return [self.being]

    def ask(self, world: Story) -> Ask | None:
        """Ask a magi about consequences if the stress would overflow, or if their standing order is always to be asked.

        Otherwise return None, as also for anyone who has no free consequences, cannot absorb enough with them, or is
        hidden or out of play. The order "smallest" answers for the magi, unless that needs the Extreme consequence.
        """
        magi = world.find(self.being)
        if magi is None or not (magi.is_active and self.stress and magi.free_slots()) or magi.is_hidden:
            return None
        needed, order = overflow(world, magi, self.stress), magi.orders.consequences
        sufficient = smallest_to_absorb(world, magi.free_slots(), needed)
        if sufficient is None or not (needed or order == "always"):
            return None
        return Ask(
            title=f"{magi.name} must pay {self.stress} Energy"
            if self.is_cost
            else f"{magi.name} is hit for {self.stress} stress",
            text=(
                f"Each point uses up 1 Energy, and you are {needed} short. "
                "Absorb the rest with consequences, which are lasting injuries, or be taken out."
            )
            if needed
            else "You can lose that much Energy, or absorb some of it with a consequence.",
            who=[magi.id],
            default=None if needed else {},
            auto_answer={} if order == "smallest" and "extreme" not in sufficient else None,
            holds=[magi.id],
            rule="Energy",
        )

    def run(self, play: Play[Story]) -> Steps:
        """Apply the stress without consequences, and return the steps of any traits that respond to harm.

        Anyone but a creature is taken out instead if it overflows their track. A character out of play is unaffected.
        """
        character = play.world.find(self.being)
        if character and character.is_active:
            is_too_much = character.kind != "creature" and overflow(play.world, character, self.stress)
            if is_too_much:
                play.note(
                    character, f"{character.name} takes {self.stress} stress, which is more than they have Energy for."
                )
                take_out(play, character, self.winner)
            else:
                add_stress(play, character, self.stress, is_paid=self.is_cost)
                return self._harm_reactions(character)
        return []

    def _harm_reactions(self, character: MoonlandsCharacter) -> Steps:
        """Return the steps of the character's traits that respond to harm, unless the stress is 0 or is a cost."""
        return event_steps(character, "harmed", self.by) if self.stress and not self.is_cost else []

    def answer(self, form: Form[Story]) -> Steps:
        """Read the magi's choice, which is to be taken out or to take consequences that absorb at least the overflow.

        In the second case the rest is added as stress, and the steps of any traits that respond to harm are returned.
        """
        magi = form.world.character(self.being)
        needed = overflow(form.world, magi, self.stress)
        if (
            needed
            and form.choose("choice", "What do you do?", {"absorb": "Take consequences", "out": "Be taken out"})
            == "out"
        ):
            says = f", and {self.winner} describes how" if self.winner else ""
            form.will(f"{magi.name} is taken out with no new consequence{says}")
            take_out(form.done(), magi, self.winner)
            return []
        taken = read_consequences(
            form, magi, "", "Consequences", smallest_to_absorb(form.world, magi.free_slots(), needed) or []
        )
        total_absorbed = absorbed(form.world, taken)
        if total_absorbed < needed:
            form.problem("consequences", f"That absorbs only {total_absorbed} stress, and you need to absorb {needed}.")
        left = max(0, self.stress - total_absorbed)
        if not taken:
            form.will(f"{magi.name} takes no consequence")
        if spare := [one for one in taken if total_absorbed - form.world.absorbs(one.severity) >= self.stress]:
            form.warn(
                f"You do not need the {spare[0].severity.title()} consequence, because the others absorb everything."
            )
        if total_absorbed >= needed:
            remaining = form.world.energy_left(magi) - left
            form.cost(f"{magi.name} loses {left or 'no'} Energy, and has {remaining or 'none'} left.")
        form.button = "Pay" if self.is_cost else "Take the hit"
        play = form.done()
        for consequence in taken:
            consequence.take(play, magi)
        add_stress(play, magi, left, is_paid=self.is_cost)
        return self._harm_reactions(magi)


class StressComing(HarmComing[Story], tag="moonlands.stress_coming", kw_only=True):
    """Lets a character react to some stress, and then deals what is left."""

    winner: str = ""
    drains: bool = False
    """True if whoever deals the stress recovers as much."""

    def deal(self, play: Play[Story], victim: MoonlandsCharacter) -> Steps:
        """Return a `Stress` step for the harm that is left after any reactions.

        If it `drains`, the attacker recovers that much stress now, provided that they are still in play.
        """
        if self.drains and (striker := play.world.find(self.by)) and striker.is_active:
            recover(play, striker, self.harm)
        return [Stress(victim.id, self.harm, self.winner, self.by)]


def stress_steps(
    world: Story,
    character: MoonlandsCharacter,
    stress: int,
    winner: str = "",
    by: str | None = None,
    *,
    drains: bool = False,
) -> Steps:
    """Return a list with one step that deals the stress to the character, after any reactions.

    Armor is not subtracted. `winner` is the name of whoever describes how they are taken out, and `by` is the id of the
    attacker. With `drains`, the attacker recovers as much stress as the reactions leave.
    """
    if stress and character.is_active and (drains or harm_must_wait(world, character)):
        return [StressComing(victim=character.id, harm=stress, by=by, winner=winner, drains=drains)]
    return [Stress(character.id, stress, winner, by)]


def update_tracks(play: Play[Story]) -> None:
    """Cap everyone's stress at the length of their track, and undream creatures that cannot stay in play.

    Any creature is undreamed when its track is full. A summoned one also is when it is out of play, its Ring is no
    longer worn, or its magi is out of play or hidden. The Energy that a waiting spell could refund is also capped, at
    its caster's stress.
    """
    world = play.world
    for character in list(world.characters):
        is_full = (character.stress or character.kind == "creature") and character.stress >= world.capacity(character)
        if is_full:
            character.stress = world.capacity(character)
        for casting in character.castings.values():
            # Energy that has come back by itself cannot be refunded as well.
            casting.energy = min(casting.energy, character.stress)
        if character.kind != "creature":
            continue
        magi = world.find(character.magi)
        is_held = (
            magi
            and magi.is_active
            and not magi.is_hidden
            and any(ring.id == character.ring and ring.worn for ring in magi.rings)
        )
        if (character.magi and (is_full or not is_held or not character.is_active)) or (
            is_full and character.is_active
        ):
            undream(play, character)
