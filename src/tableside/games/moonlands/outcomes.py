"""The steps that apply a Challenge's result, such as a hit or a summoning. Most do nothing on a failure."""

from collections.abc import Sequence

from msgspec import structs

from tableside.engine.faces import Likeness
from tableside.engine.play import Play
from tableside.engine.rolls import Mod, Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.text import counted, sentence
from tableside.engine.world import by_id, id_of
from tableside.games.moonlands.characters import Aspect, MoonlandsCharacter, PostponedEndings, Tag
from tableside.games.moonlands.energy import Consequence, Stress, absorbed, stress_steps
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.zones import Journey, routes, travel
from tableside.kit.fate import gain_fate
from tableside.kit.homebrew.changes import gain_trait
from tableside.kit.homebrew.characters import Origin, Spent
from tableside.kit.homebrew.effect_types import Consequence as Brought
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.effects import apply_consequence
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.trait_types import Trait


class ResultStep(Step[Story], kw_only=True):
    """The base of the steps that apply a Challenge's result. The Challenge sets `succeeded` and `shifts` first."""

    succeeded: bool = False
    shifts: int = 0

    def run(self, play: Play[Story]) -> Steps:
        """Call `succeed` and return its steps if the Challenge succeeded. On a failure, return no steps."""
        return self.succeed(play) if self.succeeded else []

    def succeed(self, play: Play[Story]) -> Steps:
        """Apply a success, and return the steps that follow. A subclass must implement this."""
        raise NotImplementedError


def stress_of_hit(shifts: int, weapon: int, armor: int) -> int:
    """Return the stress that a hit deals: the shifts plus the weapon, minus the armor, and at least 0."""
    return max(0, shifts + weapon - armor)


class Hit(ResultStep, tag="moonlands.hit"):
    """On a success, deals stress equal to the shifts plus the weapon, minus the target's armor."""

    attacker: str
    """The name, not the id, of whoever says how the target is taken out. For a creature it is its magi's."""
    target: str
    weapon: int
    """The stress that is added to the shifts, including bonuses but not their dice."""
    armor: int | None = None
    """The target's armor when the attack was made. If it is None, their current armor is used."""
    by: str | None = None
    """The attacker's id."""
    dice: list[Mod] = []
    """Any damage dice from the attacker's bonuses."""
    drains: bool = False
    """True if the attacker recovers the stress that they deal."""

    def involves(self) -> Sequence[str]:
        """Return the target's id. The attacker is not included."""
        return [self.target]

    def succeed(self, play: Play[Story]) -> Steps:
        """Roll any damage dice, and return a step that deals the shifts plus the weapon, minus the armor, as stress.

        The target may react first. If the hit `drains`, the attacker recovers as much stress as is left after that.
        """
        target = play.world.character(self.target)
        armor = target.armor if self.armor is None else self.armor
        weapon, striker = self.weapon, play.world.find(self.by)
        if self.dice:
            first, *more = self.dice
            weapon += play.roll(
                Roll(label=first.reason, dice=first.dice, by=id_of(striker), mods=more, hides=first.hides)
            ).total
        stress = stress_of_hit(self.shifts, weapon, armor)
        if weapon or armor:
            shifts = counted(self.shifts, "shift")
            play.note(target, f"{shifts} + {weapon} weapon − {armor} armor = {stress} stress.", "working")
        return stress_steps(play.world, target, stress, self.attacker, self.by, drains=self.drains)


class ApplySpellEffects(ResultStep, tag="moonlands.touched"):
    """On a success, applies a spell's custom effects to its target, and gives them any `lasting` trait."""

    parties: Participants
    effects: Effects
    lasting: Trait | None

    def involves(self) -> Sequence[str]:
        """Return the target's id, if there is one. The caster is not included."""
        return list(filter(None, [self.parties.target]))

    def succeed(self, play: Play[Story]) -> Steps:
        """Give the target any `lasting` trait, apply the effects to them, and return the steps that follow."""
        if self.lasting and (target := play.world.find(self.parties.target)):
            gain_trait(play, target, self.lasting)
        return apply_consequence(play, self.parties, Brought(text="", target=self.effects))


class PlaceAspect(ResultStep, tag="moonlands.placed"):
    """On a success, puts a temporary Aspect on a character, a Zone or the scene."""

    # The id of a character or a Zone, or "" for the scene.
    on: str
    name: str
    # The name of that character or Zone, for the log if the scene ends before this step runs.
    place: str = "the scene"

    def succeed(self, play: Play[Story]) -> Steps:
        """Add the Aspect to its character, its Zone or the scene, and log it.

        If the scene has since ended, it only becomes a free tag for characters who are still finishing actions from it.
        """
        world = play.world
        if "scene" in play.action.outlived:
            # The scene has ended, so only characters who are still finishing an action from it can tag this Aspect.
            tag = Tag(world.new_id("a"), self.name, self.place, free=True)
            for behind in filter(None, (character.behind for character in world.characters)):
                behind.tags.append(tag)
            play.say(f"A new Aspect on {self.place}: {sentence(self.name)}")
            return []
        holder = world.find(self.on) or (by_id(world.zones, self.on) if self.on else None)
        (holder or world).aspects.append(Aspect(world.new_id("a"), self.name))
        play.say(f"A new Aspect on {holder.name if holder else 'the scene'}: {sentence(self.name)}")
        return []


class Push(ResultStep, tag="moonlands.pushed"):
    """On a success, moves the target toward a Zone, by up to `points` of movement."""

    target: str
    zone: str
    points: int
    # The text to log instead, if the target is no longer on this map when the step runs.
    news: str = "is moved"

    def succeed(self, play: Play[Story]) -> Steps:
        """Move the target along their cheapest route toward the Zone, if they have one.

        If the scene has ended or the target has left it, the move is only logged.
        """
        world, target = play.world, play.world.character(self.target)
        if "scene" in play.action.outlived or world.scene_of(target) != world.thread_id:
            play.say(f"{target.name} {self.news}.")
        elif legs := routes(world, target, target.zone).get(self.zone):
            travel(world, target.zone, legs, self.points).make(play, target)
        return []


class MoveAfterAction(Step[Story], tag="moonlands.move_on"):
    """Makes the move that a character planned for after their action, if they are still in play."""

    being: str
    """The id of the character who moves."""
    journey: Journey

    def involves(self) -> Sequence[str]:
        """Return the id of the character who moves."""
        return [self.being]

    def run(self, play: Play[Story]) -> Steps:
        """Move the character, unless they are out of play. If they are no longer on that map, only log the move."""
        character = play.world.find(self.being)
        if character is None or not character.is_active:
            return []
        has_left = "scene" in play.action.outlived or play.world.scene_of(character) != play.world.thread_id
        if has_left or all(zone.id != self.journey.zone for zone in play.world.zones):
            # The character is no longer on the map that the move was planned for, so it is only logged.
            play.say(f"{character.name} {self.journey.news}.")
        else:
            self.journey.make(play, character)
        return []


class SummonCreature(ResultStep, tag="moonlands.summoned"):
    """On a success, brings a Ring's creature into play. Its magi pays with stress or the chosen consequences."""

    magi: str
    ring: str
    consequences: list[Consequence]
    round: int
    """The Exchange in which the summoning began. The creature takes no turn in that one."""

    def involves(self) -> Sequence[str]:
        """Return the id of the magi who summons."""
        return [self.magi]

    def succeed(self, play: Play[Story]) -> Steps:
        """Take the chosen consequences, add the creature beside its magi, and return a `Stress` step for the cost left.

        A consequence that is no longer free is skipped, so more is paid as stress. The creature gets back the record of
        uses that it spent before. Nothing happens if the magi is out of play, or the Ring's creature is already here.
        """
        world, magi = play.world, play.world.character(self.magi)
        ring = by_id(magi.rings, self.ring)
        if not magi.is_active or any(one.ring == ring.id for one in world.creatures_of(magi)):
            return []
        taken = [one for one in self.consequences if one.severity in magi.free_slots()]
        for consequence in taken:
            consequence.take(play, magi)
        creature = MoonlandsCharacter(
            kind="creature",
            name=ring.name,
            about=ring.text,
            likeness=Likeness(ring.emblem or "paw-print", world.face_of(magi).colour),
            visibility=magi.visibility,
            region=ring.region,
            energy=ring.energy,
            # The Aspect reuses the Ring's id, so that summoning again does not make its first tag free again.
            aspects=[Aspect(ring.id, ring.aspect, "Nature")],
            skills=dict(ring.skills),
            powers=dict(ring.powers),
            blocks=ring.blocks,
            magi=magi.id,
            ring=ring.id,
            origins=[Origin.of(ring)],
            zone=magi.zone,
            behind=magi.behind and PostponedEndings(list(magi.behind.endings), []),
        )
        kept = [one for one in magi.spent if one.what.startswith(f"{ring.id}: ")]
        creature.spent = [Spent(one.what.partition(": ")[2], one.per) for one in kept]
        magi.spent = [one for one in magi.spent if one not in kept]
        world.add(creature)
        if world.turns and world.fight.includes(magi) and world.round == self.round:
            world.turns.done.append(creature.id)
        play.say(f"{creature.name} is summoned{', and Blocks attacks on ' + magi.name if ring.blocks else ''}.")
        return [Stress(magi.id, max(0, world.cost(magi, ring) - absorbed(world, taken)), is_cost=True)]


class EstablishFact(ResultStep, tag="moonlands.fact"):
    """On a success, logs that a fact is true, and adds it to the page of facts."""

    text: str

    def succeed(self, play: Play[Story]) -> Steps:
        """Log that the fact has always been true, under the topic that puts it on the Facts page. Return no steps."""
        play.say(f"It has always been true: {sentence(self.text)}", topic="Facts")
        return []


def refund_fact(play: Play[Story], magi_id: str) -> None:
    """Give back the Fate point for a fact that will not be rolled for, unless a new Story has reset Fate points."""
    if (magi := play.world.find(magi_id)) and "story" not in play.action.outlived:
        gain_fate(play, magi, 1, "their fact was never rolled for")


class CombinedEffects(ResultStep, tag="moonlands.together"):
    """On a success, applies each of a spell's effects on one target, in order."""

    parts: list[Hit | PlaceAspect | Push | ApplySpellEffects]

    def involves(self) -> Sequence[str]:
        """Return the ids that each part involves, which may repeat."""
        return [id for part in self.parts for id in part.involves()]

    def succeed(self, play: Play[Story]) -> Steps:
        """Return each part as a step that has succeeded by the same shifts."""
        return [structs.replace(part, succeeded=True, shifts=self.shifts) for part in self.parts]


AnyResultStep = Hit | PlaceAspect | Push | ApplySpellEffects | CombinedEffects | SummonCreature | EstablishFact


def harms(then: AnyResultStep | None) -> bool:
    """Whether the step is or contains a `Hit`. Harm in a spell's custom effects does not count."""
    return isinstance(then, Hit) or (isinstance(then, CombinedEffects) and any(map(harms, then.parts)))
