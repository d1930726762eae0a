"""The Moves Finish Them and Keep Them Busy.

Finish Them tries to defeat a target, and needs an Advantage over them. Keep Them Busy distracts a target, which gives
every hero such an Advantage. Using either against the Overlord or a General costs a price before the roll.
"""

from collections.abc import Sequence

from msgspec import field

from tableside.engine.actions import action
from tableside.engine.errors import Missing
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Outcome
from tableside.engine.steps import Steps
from tableside.engine.text import counted
from tableside.games.fellowship.advantages import (
    MARKED_BY_HELPING,
    gain_advantage,
    lose_advantages,
    outclasses,
    why_cannot_serve,
)
from tableside.games.fellowship.characters import AnyCharacter, Hero, Outsider, Target
from tableside.games.fellowship.damage import damage_outsider_now, damage_to
from tableside.games.fellowship.move_wording import MISS, STRONG, wording_of
from tableside.games.fellowship.npc_damage import defeat, read_stat_to_mark
from tableside.games.fellowship.prices import Price, helpers_of, take_out
from tableside.games.fellowship.rolling import (
    FINISH_THEM,
    AttemptStep,
    read_attempt,
    read_hero,
    read_stat,
    read_weapon,
    record_move,
    spend_ammo,
)
from tableside.games.fellowship.state import Advantage, Campaign
from tableside.games.fellowship.targets import read_target, who_answers_for
from tableside.games.fellowship.trouble import GoesWrong, goes_wrong
from tableside.games.fellowship.upfront_costs import UpfrontCost
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.effects import ApplyEffects
from tableside.kit.homebrew.participants import Participants


def _results_against(world: Campaign, target: AnyCharacter | None) -> Sequence[str]:
    """Return the descriptions of 10+, 7–9 and a miss for Finish Them against the target.

    They differ for an Overlord with an unmarked stat, who cannot be defeated by one roll. If the Overlord's stats are
    hidden, the usual descriptions are returned, so as to reveal nothing.
    """
    usual = wording_of(world.library, FINISH_THEM)
    if not (
        isinstance(target, Outsider) and target.role == "overlord" and target.unmarked and target.visibility == "shown"
    ):
        return usual.results
    prices = counted(len(target.unmarked), "more price")
    return "they mark a stat", f"they mark a stat if you pay {prices}, and you lose the Advantage", usual.miss


class FinishThemRoll(AttemptStep, tag="fellowship.finish"):
    """Rolls Finish Them. On 10+ the target is defeated, on 7–9 they are damaged, and on a miss they retaliate.

    `advantage` is the id of the Advantage that it uses, and `trait` names the stat that a damaged NPC marks.
    """

    target: Target
    advantage: str
    trait: str | None
    piercing: bool
    outlay: UpfrontCost = field(default_factory=UpfrontCost)
    """The Ammo, the Companion's stat and any price that have been paid for the Move."""

    def on_cancel(self, play: Play[Campaign]) -> None:
        """Give back what was paid for the Move."""
        self.outlay.refund(play, self.attempt.hero)

    def involves(self) -> Sequence[str]:
        """Return the ids of the hero who rolls and of the target, even if that is a thing."""
        return [self.attempt.hero, self.target.id]

    def _target_character(self, world: Campaign) -> AnyCharacter | None:
        """Return the target, or None if it is a thing that a player named. Raises `Gone` if the target has left."""
        return None if self.target.is_thing else world.character(self.target.id)

    def call_off_if_moot(self, play: Play[Campaign]) -> bool:
        """Log why and return True if the hero has fallen or the Advantage is gone. Raises `Gone` if the target is."""
        hero = play.world.hero(self.attempt.hero)
        self._target_character(play.world)  # Raises `Gone` if the target has left.
        if _call_off_if_fallen(play, hero):
            return True
        if not any(one.id == self.advantage for one in play.world.advantages):
            play.say(f"{hero.name} has lost the Advantage, and can no longer Finish Them.")
            return True
        return False

    def verdicts(self, world: Campaign) -> Sequence[str]:
        """Return the table's words for 10+, 7–9 and a miss, or special ones for an Overlord with an unmarked stat.

        Raises `Gone` if the target has left.
        """
        return _results_against(world, self._target_character(world))

    def resolve(self, play: Play[Campaign], outcome: Outcome) -> Steps:
        """Defeat the target on 10+, damage them on 7–9, or ask how they retaliate on a miss.

        On 10+, a hero is Taken Out instead, and an Overlord with an unmarked stat is only damaged. Below 10 the
        Advantage is lost, and a 7–9 also ends every Advantage from keeping this target busy. Its damage is one point
        plus the hero's bonuses to damage. Damage to a thing is only logged.
        """
        world, band = play.world, outcome.band
        hero, target = world.hero(self.attempt.hero), self._target_character(world)
        if band == STRONG:
            return self._defeat(play, target)
        held = world.advantages_of(hero, self.target)
        lose_advantages(play, [one for one in held if one.id == self.advantage or (band != MISS and one.is_busy)])
        if band == MISS:
            title = f"{world.name_of(self.target)} retaliates against {hero.name}"
            return [GoesWrong(hero.id, title, who_answers_for(world, self.target))]
        if target is None:
            play.say(f"{hero.name} damages {self.target.name}.")
            return []
        count = 1 + sum(mod.value for mod in self.attempt.damage)
        steps = damage_to(world, target, hero, self.trait, self.piercing, min(count, 20))
        for mod in (mod for mod in self.attempt.damage if mod.dice):
            parties = Participants(hero.id, source=mod.reason)
            steps.append(ApplyEffects(parties, target.id, hero.id, Effects(harm=mod.dice), {"harm": mod.hides}))
        return steps

    def _defeat(self, play: Play[Campaign], target: AnyCharacter | None) -> Steps:
        """Apply a 10+: defeat an NPC or take a hero out. An Overlord with an unmarked stat is only damaged.

        `target` is None for a thing that a player named. Its defeat is logged, and every Advantage over it is removed.
        """
        if target is None:
            play.world.advantages = [one for one in play.world.advantages if one.over.id != self.target.id]
            play.say(f"Defeated: {self.target.name}.")
        elif target.status != "active":
            play.say(f"{target.name} is already out of the fight.")
        elif isinstance(target, Hero):
            take_out(play, target)
        elif target.role == "overlord" and target.unmarked:
            play.say("The Overlord cannot be defeated until all their stats are marked.")
            return damage_outsider_now(play, target, self.trait, by=self.attempt.hero, piercing=self.piercing)
        else:
            defeat(play, target)
        return []


class KeepBusyRoll(AttemptStep, tag="fellowship.keep_busy"):
    """Rolls Keep Them Busy. A 10+ gives every hero an Advantage, and a 7–9 gives one until the GM calls time."""

    target: Target
    outlay: UpfrontCost = field(default_factory=UpfrontCost)
    """The Ammo and any price that have been paid for the Move."""

    def on_cancel(self, play: Play[Campaign]) -> None:
        """Give back what was paid for the Move."""
        self.outlay.refund(play, self.attempt.hero)

    def call_off_if_moot(self, play: Play[Campaign]) -> bool:
        """Log it and return True if the hero has fallen, as they may have in paying for the Move.

        Raises `Gone` if the target has left.
        """
        if not self.target.is_thing:
            play.world.character(self.target.id)
        return _call_off_if_fallen(play, play.world.hero(self.attempt.hero))

    def verdicts(self, world: Campaign) -> Sequence[str]:
        """Return the table's words for a 10+, a 7–9 and a miss on Keep Them Busy."""
        return wording_of(world.library, "Keep Them Busy").results

    def resolve(self, play: Play[Campaign], outcome: Outcome) -> Steps:
        """On a miss, ask the GM what goes wrong. Otherwise give every hero an Advantage over the target.

        It replaces any that this hero had from keeping the same target busy before.
        """
        hero, band = play.world.hero(self.attempt.hero), outcome.band
        if band == MISS:
            return goes_wrong(hero)
        play.world.advantages = [
            one
            for one in play.world.advantages
            if not (one.is_busy and one.holder == hero.id and one.over.id == self.target.id)
        ]
        name = f"{hero.name} keeps them busy{'' if band == STRONG else ', for now'}"
        gain_advantage(
            play,
            Advantage(name=name, over=self.target, holder=hero.id, source="busy" if band == STRONG else "briefly_busy"),
        )
        return []


def _call_off_if_fallen(play: Play[Campaign], hero: Hero) -> bool:
    """If the hero is Taken Out or dead, log that their Move does not happen, and return True. Else return False."""
    if hero.status == "active":
        return False
    play.say(f"{hero.name} is out of play, so the Move does not happen.")
    return True


def _show_upfront_price(form: Form[Campaign], target: Target) -> str | None:
    """If the target is the Overlord or a General, show on the form that the Move costs a price.

    Returns the explanation that the question about the price will show, or None for any other target.
    """
    found = form.world.find(target.id)
    if not (isinstance(found, Outsider) and found.role in ("overlord", "general")):
        return None
    form.cost(f"Before you roll against {found.name}, you must pay a price: damage, Gear or a setback")
    return f"Acting directly against {found.name} costs a price. What you pay does not change this roll."


def _upfront_price_steps(
    play: Play[Campaign], hero: Hero, target: Target, price_reason: str | None, spared: str | None = None
) -> Steps:
    """Log that the hero must pay before the roll, and return the step that asks them for the price.

    If `price_reason` is None, nothing is owed, and there are no steps. `spared` is the id of the Advantage that the
    Move needs, which cannot be given up to pay.
    """
    if not price_reason:
        return []
    play.say(f"{hero.name} must pay a price before acting against {target.name}.")
    return [Price(hero.id, price_reason, helpers_of(play.world, hero), spared=spared, is_upfront=True)]


def _read_advantage(form: Form[Campaign], hero: Hero, target: Target) -> Advantage:
    """Ask which Advantage over the target the hero uses for Finish Them, and return it.

    Unless the target outclasses the heroes, the player may claim a new one. That one has no id yet, and the caller adds
    it. If the target does outclass them and the hero has none, the form is refused.
    """
    held = form.world.advantages_of(hero, target)
    lacking = f"Finish Them needs an Advantage over {target.name or 'the target'}."
    if outclasses(form.world, target):
        ways = (
            "They outclass you, so you cannot just claim one here. Close this form, and use “Keep Them Busy” first. "
            "Or use “Claim an Advantage”, which the GM must approve."
        )
        return form.pick("advantage", "Advantage", held, none=f"{lacking} {ways}")
    if chosen := form.maybe(
        "advantage", "Advantage", held, nothing="Claim a new one", default=held[0] if held else None
    ):
        return chosen
    name = form.sentence(
        "claim",
        "Claim an Advantage",
        required=False,
        help="Say what gives you an edge, such as “I am behind them”. The GM can reject it.",
    )
    form.fields[-1].required = True
    if not name:
        form.problems.append(Missing(f"{lacking} Describe one here, or Keep Them Busy first.", "claim", "Advantage"))
    return Advantage(name=name, over=target, holder=hero.id, source="claimed")


@action("Finish Them", group="Moves", rule="Finish Them", icon="sword", keywords="attack fight kill hit")
def finish_them(form: Form[Campaign]) -> Steps:
    """Try to defeat someone for good. You need an Advantage over them."""
    # Sending the form at once adds a newly claimed Advantage, and spends the Ammo or marks the Companion's stat. The
    # steps returned are a price, if the target is the Overlord or a General, and then the roll.
    hero = read_hero(form)
    target = read_target(form, hero)
    advantage = _read_advantage(form, hero, target)
    helpers = [one for one in form.world.companions() if one.id != target.id]
    companion = form.maybe("companion", "Who makes the attempt?", helpers, nothing=hero.name, why_not=why_cannot_serve)
    spent = (
        form.pick("companion_trait", f"Which of {companion.name}’s stats do they use?", companion.unmarked)
        if companion
        else None
    )
    if spent:
        form.layout.help(MARKED_BY_HELPING)
    basis = companion or read_stat(form, hero)
    weapon = None if companion else read_weapon(form, hero)
    foe = form.world.find(target.id)
    stat_name = (
        read_stat_to_mark(form, foe, "Stat that the target marks on a 7–9") if isinstance(foe, Outsider) else None
    )
    attempt = read_attempt(
        form, hero, FINISH_THEM, f"Finish Them: {target.name}", basis, _results_against(form.world, foe), target=target
    )
    price_reason = _show_upfront_price(form, target)
    play = form.done()
    record_move(play, attempt)
    if not advantage.id:
        gain_advantage(play, advantage)
    if companion and spent:
        spent.marked = True
        play.say(f"{companion.name} makes the attempt, and marks {spent.name}.")
    spend_ammo(play, hero, weapon)
    prices = _upfront_price_steps(play, hero, target, price_reason, advantage.id)
    is_piercing = bool(weapon and weapon.has("Piercing"))
    roll = FinishThemRoll(
        attempt=attempt,
        target=target,
        advantage=advantage.id,
        trait=stat_name,
        piercing=is_piercing,
        outlay=UpfrontCost.of(weapon, companion, spent),
    )
    return [*prices, roll]


@action("Keep Them Busy", group="Moves", rule="Keep Them Busy", icon="swords", keywords="distract")
def keep_them_busy(form: Form[Campaign]) -> Steps:
    """Hold someone’s attention, by fighting or by talking. While you do, every hero has an Advantage over them."""
    # Sending the form spends any Ammo at once. The steps returned are a price, if the target is the Overlord or a
    # General, and then the roll.
    hero = read_hero(form)
    target = read_target(form, hero)
    stat, weapon = read_stat(form, hero), read_weapon(form, hero)
    results = wording_of(form.library, "Keep Them Busy").results
    attempt = read_attempt(form, hero, "Keep Them Busy", f"Keep Them Busy: {target.name}", stat, results, target=target)
    price_reason = _show_upfront_price(form, target)
    play = form.done()
    record_move(play, attempt)
    spend_ammo(play, hero, weapon)
    prices = _upfront_price_steps(play, hero, target, price_reason)
    return [*prices, KeepBusyRoll(attempt, target, UpfrontCost.of(weapon))]
