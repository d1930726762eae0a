"""Defending against an attack or any other opposed Challenge.

Attacks on a magi and their creatures collect in one question, so that their player answers once for all of them. No
dice are rolled until then. A standing order can answer instead.
"""

from collections import ChainMap
from collections.abc import Sequence
from typing import ClassVar, Literal

from msgspec import Struct, structs

from tableside.engine.actions import action
from tableside.engine.errors import Refusal
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Band, Mod, Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import counted, listed, signed
from tableside.games.moonlands.challenges import (
    Challenge,
    TaggedRoll,
    opposed,
    read_skill,
    read_tagged_roll,
    skill_roll,
)
from tableside.games.moonlands.characters import MoonlandsCharacter, StandingOrders, Tag
from tableside.games.moonlands.outcomes import AnyResultStep, harms
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tags import PendingCosts, as_offered, aspects_in_sight, taggable
from tableside.kit.homebrew.bonuses import Bonuses
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.roll_forms import read_bonuses

MELEE_DEFENCES = ["Athletics", "Fists", "Weapons"]
RANGED_DEFENCES = ["Athletics"]
# A player cannot add an attack to a question that already holds this many.
MOST_ATTACKS = 20


class Attack(Struct):
    """An opposed Challenge that is waiting for its target to defend with one of `skills`."""

    id: str
    effort: TaggedRoll
    target: str
    skills: list[str]
    then: AnyResultStep | None
    """The step that applies the result, or None if the Challenge has no effect in the rules."""
    tags: list[Tag]
    """The Aspects that the target could tag when the attack was made. They keep these whatever happens later."""
    most_tags: int
    """The limit on tags when the attack was made, or 0 for none. A looser current limit overrides it."""
    veiled: bool
    """True if the attacker's numbers are hidden from the players."""
    guard: int | None = None
    """The target's bonus from full defence when the attack was made. If it is None, their current bonus is used."""

    def involves(self) -> list[str]:
        """Return the target's id, and the attacker's too if their tags can still change."""
        return [self.target, *self.effort.unfinished()]


def _defence_order(world: Story, character: MoonlandsCharacter) -> str:
    """Return how the character defends: "ask" to ask their player, "best" for their best skill, or a skill's name.

    Without a standing order, a magi is asked and anyone else uses their best. A magi can ask to decide for their
    creatures too.
    """
    if character.magi and world.leader(character).orders.ask_for_creatures:
        return "ask"
    return character.orders.defend or ("ask" if character.kind == "magi" else "best")


def likely_skill(character: MoonlandsCharacter, skills: list[str]) -> str:
    """Return the character's default defence among `skills`: the one in their standing order, or else their best."""
    return character.orders.defend if character.orders.defend in skills else max(skills, key=character.total)


def _full_defence_bonus(character: MoonlandsCharacter) -> int:
    """Return the character's current bonus from full defence, or 0."""
    return max((ward.defence for ward in character.wards), default=0)


def _add_full_defence(roll: Roll, guard: int) -> Roll:
    """Add a bonus from full defence to the roll, unless it is 0, and return the roll."""
    if guard:
        roll.mods.append(Mod(guard, "full defence"))
    return roll


def likely_contest(world: Story, effort: TaggedRoll, target: MoonlandsCharacter, skills: list[str]) -> Roll:
    """Return the attack as a roll against the target's default defence with no tags, for showing its odds."""
    bonuses = Bonuses(world, RollContext(target, ["Defence"], likely_skill(target, skills), world.find(effort.who)))
    defence = _add_full_defence(skill_roll(world, target, bonuses, ""), _full_defence_bonus(target))
    roll = opposed(effort.roll, world, defence)
    roll.veiled = target.visibility != "shown"
    return roll


def oppose(
    play: Play[Story], effort: TaggedRoll, target: MoonlandsCharacter, skills: list[str], then: AnyResultStep | None
) -> Steps:
    """Return the step that makes the target defend against the roll with one of `skills`. `then` runs on its result.

    The step stores the Aspects that the target can tag and their full defence as they are now.
    """
    world = play.world
    attacker = world.character(effort.who)
    tags, is_veiled = taggable(world, target, attacker), attacker.visibility != "shown"
    attack = Attack(world.new_id("x"), effort, target.id, skills, then, tags, world.house_rules.max_tags, is_veiled)
    attack.guard = _full_defence_bonus(target)
    return [Oppose(attack)]


class Oppose(Step[Story], tag="moonlands.oppose"):
    """Hands an attack to its target: to their standing order, to a question that they already have, or to a new one."""

    attack: Attack

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return the target's id, and the attacker's too if their tags can still change."""
        return self.attack.involves()

    def on_cancel(self, play: Play[Story]) -> None:
        """Refund the attacker's tags."""
        self.attack.effort.refund(play)

    def run(self, play: Play[Story]) -> Steps:
        """Pass the attack to a `Defend` step, or call it off if the target is gone or out of play.

        A target with a standing order, and no offer to concede, defends within this action. Otherwise the attack joins
        the question that their side already has, or starts a separate action. Refuses a player's attack if that
        question is full.
        """
        target = play.world.find(self.attack.target)
        if target is None or not target.is_active:
            self.attack.effort.call_off(play)
            return []
        if _defence_order(play.world, target) != "ask" and not target.conceding:
            return [Defend(target.side, [self.attack])]
        for waiting in play.context.waiting(Defend, here=True, audience=play.action.audience):
            if waiting.side == target.side:
                if len(waiting.attacks) >= MOST_ATTACKS and not play.context.seat.gm:
                    full = f"{MOST_ATTACKS} attacks are already waiting for {target.name} to defend."
                    raise Refusal(f"{full} Try again once they have answered.", rule="Limits")
                waiting.attacks.append(self.attack)
                return []
        play.start("Defence", [Defend(target.side, [self.attack])])
        return []


class AreaTarget(Struct):
    """One target of an `AreaAttack`: their id, the roll against them without tags, and the step for a success."""

    target: str
    roll: Roll
    then: AnyResultStep


class AreaAttack(Challenge, tag="moonlands.volley"):
    """Attacks several targets with one set of tags, once those are approved. The dice are rolled for each target."""

    aims: list[AreaTarget] = []

    def involves(self) -> Sequence[str]:
        """Return the ids of the attacker and of every target."""
        return [self.effort.who, *(aim.target for aim in self.aims)]

    def roll_against(self, aim: AreaTarget) -> TaggedRoll:
        """Return the roll against one target, with the shared tags. Any real dice that were entered go to the first."""
        effort, first = self.effort, self.aims[0]
        mods = [*aim.roll.mods, *effort.roll.mods[len(first.roll.mods) :]]
        roll = structs.replace(aim.roll, mods=mods, faces=effort.roll.faces if aim is first else [])
        return TaggedRoll(
            effort.who, roll, structs.replace(effort.tagging), may_add=effort.may_add, is_one_of_many=True
        )

    def run(self, play: Play[Story]) -> Steps:
        """Return an `Oppose` step for each target who still exists, or none if the attacker is gone.

        Nothing is rolled. The tags are recorded on the attacker, to be refunded if none of the rolls is ever made.
        """
        if (attacker := play.world.find(self.effort.who)) is None:
            return []
        if self.effort.roll.receipt and "story" not in play.action.outlived:
            attacker.casting(self.effort.roll.receipt).tags = list(self.effort.tagging.tags)
        targets = [(aim, play.world.find(aim.target)) for aim in self.aims]
        return [
            step
            for aim, one in targets
            if one
            for step in oppose(play, self.roll_against(aim), one, RANGED_DEFENCES, aim.then)
        ]


class Defend(Step[Story], tag="moonlands.defend"):
    """Asks a character how they and their creatures defend against all the attacks that are waiting for them."""

    side: str
    """The id of the character who answers, which for a summoned creature is its magi's."""
    attacks: list[Attack]

    def involves(self) -> Sequence[str]:
        """Return the ids of each attack's target, and of any attacker whose tags can still change."""
        return [id for attack in self.attacks for id in attack.involves()]

    def on_cancel(self, play: Play[Story]) -> None:
        """Refund the tags of every waiting attack."""
        for attack in self.attacks:
            attack.effort.refund(play)

    def _live_attacks(self, world: Story) -> list[tuple[Attack, MoonlandsCharacter]]:
        """Return (attack, target) for each attack whose target is still in play and not hidden."""
        targets = ((attack, world.find(attack.target)) for attack in self.attacks)
        return [(attack, one) for attack, one in targets if one and one.is_active and not one.is_hidden]

    def ask(self, world: Story) -> Ask | None:
        """Ask the side how it defends, or return None if none of the targets is still in play.

        Standing orders answer if they cover every target. A deadline defends with no tags, unless a magi who is
        attacked has no consequence left. Neither answers while the side is offering to concede.
        """
        live = self._live_attacks(world)
        if not live:
            return None
        names = listed(dict.fromkeys(one.name for _, one in live))
        is_conceding = world.character(self.side).conceding
        is_cornered = any(one.kind == "magi" and not one.free_slots() for _, one in live)
        is_ordered = all(_defence_order(world, one) != "ask" for _, one in live)
        return Ask(
            title=f"Defend {names}" + (f" against {counted(len(live), 'attack')}" if len(live) > 1 else ""),
            text="Others can take their turns meanwhile. Yours waits until you have defended." if world.turns else "",
            who=[self.side],
            default=None if is_conceding or is_cornered else {f"{attack.id}_tags": [] for attack, _ in live},
            auto_answer={} if is_ordered and not is_conceding else None,
            holds=[self.side],
            rule="Conflict",
        )

    def run(self, play: Play[Story]) -> Steps:
        """Call off every attack, and refund its tags. This runs only when none of the targets is still in play."""
        for attack in self.attacks:
            attack.effort.call_off(play)
        return []

    def answer(self, form: Form[Story]) -> Steps:
        """Read a defence against each attack, pay for its tags, and return a `Challenge` step for each.

        An attack whose target has gone is called off. Attacks that arrived after the sender's form was drawn go into a
        new `Defend` step.
        """
        live = self._live_attacks(form.world)
        # An answer covers only the attacks that were on the sender's form. Any that arrived later are asked again.
        seen = {name.partition("_")[0] for name in form.args if name.startswith("x")} if form.mode == "send" else set()
        later = [attack for attack, _ in live if seen and attack.id not in seen]
        costs = PendingCosts(form)
        efforts = [
            (
                attack,
                one,
                self._read_defence(costs, attack, one, is_first=attack is live[0][0], is_alone=len(live) == 1),
            )
            for attack, one in live
            if attack not in later
        ]
        form.ignore_args("x")
        form.button = "Defend"
        if form.is_shown:
            _describe_defences(form, efforts)
        play = form.done()
        for attack in self.attacks:
            if all(attack is not one for one, _ in live):
                attack.effort.call_off(play)
        for _, defender, effort in efforts:
            effort.tagging.pay(play, defender)
        challenges = [Challenge(attack.effort, defence=effort, then=attack.then) for attack, _, effort in efforts]
        return [*challenges, *([Defend(self.side, later)] if later else [])]

    def _read_defence(
        self, costs: PendingCosts, attack: Attack, defender: MoonlandsCharacter, *, is_first: bool, is_alone: bool
    ) -> TaggedRoll:
        """Ask for the skill, bonuses, tags and real dice of one defence, show its odds, and return the defender's roll.

        `is_first` means that this is the form's first attack, some of whose fields have no prefix. `is_alone` means
        that it is the only one, so that it gets full odds instead of a one-line note.
        """
        form, prefix = costs.form, f"{attack.id}_"
        world, roll = form.world, attack.effort.roll
        form.layout.section(roll.label + ("" if attack.veiled or roll.hidden_part else f", at {signed(roll.bonus)}"))
        skill = read_skill(form, defender, attack.skills, prefix, likely_skill(defender, attack.skills))
        tags = as_offered(attack.tags, taggable(world, defender, world.find(attack.effort.who)))
        most = (
            max(attack.most_tags, world.house_rules.max_tags)
            if attack.most_tags and world.house_rules.max_tags
            else len(tags)
        )
        # The first defence's bonus and dice fields have no prefix, so their names stay when a second attack arrives.
        stable_prefix = "" if is_first else prefix
        attempt = RollContext(defender, ["Defence"], skill, world.find(attack.effort.who))
        defence = skill_roll(
            world, defender, read_bonuses(form, attempt, prefix=stable_prefix), f"{defender.name} defends"
        )
        effort = read_tagged_roll(
            costs, defender, defence, prefix, tags, stable_prefix, default=defender.orders.tags, most=most
        )
        effort.may_add &= _defence_order(world, defender) == "ask"
        guard = _full_defence_bonus(defender) if attack.guard is None else attack.guard
        whole = opposed(roll, world, _add_full_defence(effort.roll, guard))
        whole.bands = [
            Band("Your defence fails", whole.bands[1].least, "bad"),
            Band("Your defence succeeds", None, "good"),
        ]
        whole.veiled, whole.at = attack.veiled, attack.effort.who
        form.own_dice(effort.roll, f"{stable_prefix}faces")
        if is_alone:
            form.odds(whole)
        elif form.is_shown and not whole.hides_odds:
            form.note(f"{roll.label}: your defence succeeds {whole.chances()[1].chance:.0%} of the time.")
        return effort


def _describe_defences(form: Form[Story], efforts: list[tuple[Attack, MoonlandsCharacter, TaggedRoll]]) -> None:
    """Say in the preview what each defender rolls with, and warn if a hit could take out a magi. It shows no odds.

    The bonus and the warning are left out for a defender whose numbers the sender may not see.
    """
    for attack, defender, effort in efforts:
        is_known = form.knows_numbers(defender)
        bonus = f", at {signed(effort.roll.bonus)}" if is_known and not effort.roll.hidden_part else ""
        words = f"{defender.name} defends with {effort.roll.mods[0].reason}{bonus}."
        if words not in form.outcomes:
            form.will(words)
        if is_known and harms(attack.then) and defender.kind == "magi" and not defender.free_slots():
            form.warn(f"{defender.name} cannot take any more consequences, so a hit could take them out.")


def orders_in_words(world: Story, character: MoonlandsCharacter) -> str:
    """Describe the character's standing orders for their sheet, such as "Defend with the best skill"."""
    order = _defence_order(world, character)
    names = ChainMap({aspect.id: aspect.name for aspect in character.aspects}, aspects_in_sight(world))
    tags = listed(f"“{names[id]}”" for id in character.orders.tags if id in names)
    skill = "the best skill" if order == "best" else world.stat_label(order)
    words = [
        "Ask me how to defend." if order == "ask" else f"Defend with {skill}{', tagging ' + tags if tags else ''}."
    ]
    words += ["Ask me for my creatures too."] if character.orders.ask_for_creatures else []
    return " ".join(
        words + ([f"{CONSEQUENCE_ORDERS[character.orders.consequences]}."] if character.kind == "magi" else [])
    )


CONSEQUENCE_ORDERS: dict[Literal["when_due", "always", "smallest"], str] = {
    "when_due": "Ask me when I need a consequence to stay in",
    "smallest": "Take the smallest consequence that is enough",
    "always": "Ask me about consequences on every hit",
}


@action("Choose how to defend", rule="Conflict", icon="list-checks", minor=True)
def orders(form: Form[Story]) -> None:
    """Decide now how you defend, so that the game does not have to wait for you. You are always asked before you take
    an Extreme consequence.
    """
    # Replaces a character's `StandingOrders`: how to defend, what to tag, and when to ask about consequences.
    character = form.actor([one for one in form.world.characters if not one.magi])
    was, new = character.orders, StandingOrders()
    ways = {"ask": "Ask me each time", "best": "With my best skill"} | {
        skill: f"With {form.world.stat_label(skill)}, when it is allowed" for skill in MELEE_DEFENCES
    }
    new.defend = form.choose("defend", "Defend", ways, _defence_order(form.world, character))
    if new.defend != "ask":
        own = [aspect for aspect in character.aspects if aspect.id in was.tags]
        new.tags = [
            one.id
            for one in form.picks(
                "tags", "Aspects to tag each time, while I can pay for them", character.aspects, default=own
            )
        ]
    if character.kind == "magi":
        new.ask_for_creatures = form.flag(
            "ask_for_creatures", "Ask me how my creatures defend too", was.ask_for_creatures
        )
        new.consequences = form.choose("consequences", "Consequences", CONSEQUENCE_ORDERS, was.consequences)
    play = form.save()
    character.orders = new
    play.note(character, f"When {character.name} is attacked: {orders_in_words(play.world, character)}")
