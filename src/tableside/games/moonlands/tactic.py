"""What the fighters do in the forecast of a Moonlands conflict."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from tableside.engine.fields import Args
from tableside.engine.forecasts import Choice, Order, SheetNumber
from tableside.engine.steps import Ask, Open
from tableside.games.moonlands.characters import KnownSpell, MoonlandsCharacter, StandingOrders
from tableside.games.moonlands.conflict import why_blocked
from tableside.games.moonlands.content_types import POWERS, RANGED, rank_in
from tableside.games.moonlands.defending import MELEE_DEFENCES
from tableside.games.moonlands.energy import Stress, overflow, smallest_to_absorb
from tableside.games.moonlands.expected_stress import average_hit, average_of_spell, chance_to_beat
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.zones import distance, routes
from tableside.kit.homebrew.expected_harm import average_of
from tableside.kit.tactics import HOMEBREW_TACTIC, Attack, TurnTactic

_FIGHTING_SKILLS = ("Alertness", "Archery", "Athletics", "Discipline", "Fists", "Rapport", "Weapons")
_FIGHTING_POWERS = ("Claws", "Toughness", RANGED, "Speed")


class MoonlandsTactic(TurnTactic[Story]):
    """Each magi keeps one creature out, and everyone deals as much stress as they can."""

    tactic = (
        "A magi who has no creature out summons one, if they have the Energy. Otherwise everyone uses the attack, "
        "spell or move that deals the most stress on average, against the opponent in range who has the least Energy. "
        "They move closer if they must, and take a full defence if they can do nothing else. "
        "A magi restores a friend who has lost half their Energy, and takes any consequence but the Extreme one to "
        f"stay in. Nobody tags an Aspect, spends Fate or concedes. {HOMEBREW_TACTIC}"
    )
    falls = "is taken out"
    round_name = "Exchange"
    sheet_fields = ("energy", "energize")
    idle_rules = (
        *("skill_points", "skill_cap", "power_points", "refresh", "extreme", "scene_clears_energy", "approve_tags"),
        *("max_tags", "free_tag_each", "tag_after_roll", "compel_costs"),
    )

    @classmethod
    def prepare(cls, world: Story) -> None:
        """Reduce a copy of the world to its fighters, as the kit does, and clear whatever would override the tactic.

        That includes standing orders, offers to concede, and the house rule that asks for tags after every roll.
        """
        super().prepare(world)
        world.house_rules.tag_after_roll = False
        for one in world.characters:
            one.orders, one.conceding = StandingOrders(), False

    @classmethod
    def sheet_numbers(cls, world: Story, character: MoonlandsCharacter) -> Iterator[SheetNumber]:
        """Yield the numbers that a comparison can change: Energy, Energize, and skills and powers for fighting."""
        track, *others = super().sheet_numbers(world, character)
        # A magi's track comes from the house rule, and their own number only adds to it.
        yield track._replace(label="Extra Energy") if character.kind == "magi" else track
        yield from others
        for ranks, names in ((character.skills, _FIGHTING_SKILLS), (character.powers, _FIGHTING_POWERS)):
            for name in names:
                label = name if name in POWERS else world.stat_label(name)
                yield SheetNumber(label, rank_in(ranks, name), 0, 12, partial(ranks.__setitem__, name))

    def health(self, world: Story, character: MoonlandsCharacter) -> tuple[int, int]:
        """Return the character's Energy left and the length of their track. Consequences are not counted."""
        most = world.capacity(character)
        return most - character.stress, most

    def orders(self, world: Story, fighter: MoonlandsCharacter) -> Iterator[Order]:
        """Yield the commands to try on the fighter's turn, best first.

        Summoning comes first if they have no creature out, then spells that restore a friend, then the kit's orders.
        """
        if fighter.rings and not world.creatures_of(fighter):
            yield from self._summonings(world, fighter)
        restoring = [one for one in fighter.spells if "restore" in one.strengths and "harm" not in one.strengths]
        for patient in self.patients(world, fighter) if restoring else ():
            for spell in restoring if patient is not fighter else ():
                yield self._casting(world, fighter, spell, patient)
        yield from super().orders(world, fighter)

    def _summonings(self, world: Story, magi: MoonlandsCharacter) -> Iterator[Order]:
        """Yield an order to summon from each Ring that a magi can pay for and has any chance with.

        The first is the one that brings the most Energy on average.
        """
        rules, left, rapport = world.house_rules, world.energy_left(magi), magi.total("Rapport")
        worth = [
            (ring.energy * (chance_to_beat(rapport, ring.energy, rules.ties_succeed) if rules.summon_roll else 1), ring)
            for ring in magi.rings
            if world.cost(magi, ring) <= left
        ]
        for _, ring in sorted((pair for pair in worth if pair[0]), key=lambda pair: -pair[0]):
            yield Order("summon", {**self.args_for(world, magi), "ring": ring.id})

    def _casting(self, world: Story, magi: MoonlandsCharacter, spell: KnownSpell, target: MoonlandsCharacter) -> Order:
        """Return an order to cast the spell at the target, or at their Zone for an area spell. Nothing is checked."""
        aim = {"spell": spell.id, "target": target.id, "at": target.zone, "aspect": spell.name}
        return Order("cast", self.args_for(world, magi) | aim)

    def attacks(
        self, world: Story, fighter: MoonlandsCharacter, targets: Sequence[MoonlandsCharacter], *, are_ranked: bool
    ) -> list[Attack]:
        """Return each harmful spell that the fighter can pay for, and an attack with each usable skill.

        Each is aimed at the first of `targets` who is in its range and whom no Block protects from it. If a melee
        attack is the only choice, and attacks are not ranked, there is just one, with the default skill and a nominal
        stress of 1.
        """
        found, open_targets = [], [one for one in targets if not why_blocked(world, one)]
        for spell in (one for one in fighter.spells if _harms(one)):
            among = open_targets if world.house_rules.block_stops_spells else targets
            target = _first_within(world, fighter, among, spell.range)
            if target and world.cost(fighter, spell) <= world.energy_left(fighter):
                stress = self._stress_of_spell(world, fighter, spell, target)
                found += [Attack(stress, self._casting(world, fighter, spell, target))] if stress > 0 else []
        if target := _first_within(world, fighter, open_targets, fighter.reach):
            skills = ["Fists", "Weapons"] * (target.zone == fighter.zone) + ["Archery"] * bool(fighter.reach)
            is_plain = not (found or are_ranked or fighter.reach)
            for skill in [""] if is_plain else skills:
                stress = _stress_of_attack(world, fighter, skill, target) if skill else 1
                found.append(
                    Attack(
                        stress,
                        Order("attack", self.args_for(world, fighter) | {"target": target.id, "skill": skill or None}),
                    )
                )
        return found

    def _stress_of_spell(
        self, world: Story, magi: MoonlandsCharacter, spell: KnownSpell, target: MoonlandsCharacter
    ) -> float:
        """Return a spell's average stress. For a whole Zone, the stress to friends is taken off the stress to foes."""
        struck = (
            [one for one in world.in_play() if one.zone == target.zone and one is not magi] if spell.zone else [target]
        )
        if spell.zone and world.house_rules.block_stops_spells:
            struck = [one for one in struck if not why_blocked(world, one)]
        bonus, added, total = magi.total("Discipline"), magi.added("damage", "spell damage"), 0.0
        for one in struck:
            extra = average_of(self.library, spell.target.harm, world.look_up(magi, one)) if spell.target.harm else 0
            edge, side = bonus - one.total("Athletics"), -1 if world.is_party(one) == world.is_party(magi) else 1
            total += side * average_of_spell(spell, edge, added, one.armor, world.house_rules.ties_succeed, extra)
        return total

    def otherwise(self, world: Story, fighter: MoonlandsCharacter) -> Iterator[Order]:
        """Yield what to try if no attack can be made: move closer, run closer, take a full defence, end the turn."""
        if to := _zone_to_reach(world, fighter):
            move = {"character": fighter.id, "to": to, "together": False}
            yield Order("move", move | {"run": False}, "walk")
            yield Order("move", move | {"run": True}, "run")
        yield Order("full_defence", {"character": fighter.id})
        yield from super().otherwise(world, fighter)

    def answers(self, world: Story, action: Open, ask: Ask) -> Iterator[Args]:
        """Yield the answer to an open action's question. The kit answers any question that is not about stress.

        For stress, the magi absorbs it with consequences, or is taken out if that would need the Extreme one.
        """
        if isinstance(step := action.steps[0], Stress):
            magi = world.character(step.being)
            needed = smallest_to_absorb(world, magi.free_slots(), overflow(world, magi, step.stress)) or []
            yield {"choice": "out" if "extreme" in needed else "absorb"}
        else:
            yield from super().answers(world, action, ask)

    def options(self, world: Story) -> Mapping[Choice, str]:
        """Return the name of each Ring, spell, move, optional bonus and reaction, by the choice that would use it."""
        rings = {("ring", ring.id): ring.name for one in world.characters for ring in one.rings}
        spells = {("spell", spell.id): spell.name for one in world.characters for spell in one.spells}
        return {**rings, **spells, **super().options(world)}


def _harms(spell: KnownSpell) -> bool:
    """Whether the spell has a Harm effect, or custom effects that harm its target."""
    return bool(spell.target.harm) or "harm" in spell.strengths


def _first_within(
    world: Story, fighter: MoonlandsCharacter, targets: Sequence[MoonlandsCharacter], reach: int
) -> MoonlandsCharacter | None:
    """Return the first of `targets`, not the nearest, who is within `reach` Zones of the fighter, or None."""
    return next((one for one in targets if distance(world, fighter.zone, one.zone) <= reach), None)


def _stress_of_attack(world: Story, fighter: MoonlandsCharacter, skill: str, target: MoonlandsCharacter) -> float:
    """Return the average stress of an attack with a skill, against the target's best defence."""
    is_shot = skill == "Archery"
    edge = fighter.total(skill) - (target.total("Athletics") if is_shot else max(map(target.total, MELEE_DEFENCES)))
    return average_hit(edge, fighter.weapon(shooting=is_shot), target.armor, world.house_rules.ties_succeed)[1]


def _zone_to_reach(world: Story, fighter: MoonlandsCharacter) -> str | None:
    """Return the id of the nearest Zone from which a fighter could attack, or None if they need not or cannot move.

    A spell's range counts if its caster has the Energy for it, or will get that back.
    """
    energy = world.capacity(fighter) if world.energize_rate(fighter) else world.energy_left(fighter)
    ranges = [one.range for one in fighter.spells if _harms(one) and world.cost(fighter, one) <= energy]
    reach, foes = max([fighter.reach, *ranges]), [one for one in world.foes_of(fighter) if not why_blocked(world, one)]
    costs = {
        zone: sum(leg.cost for leg in legs)
        for zone, legs in routes(world, fighter, fighter.zone).items()
        if any(distance(world, zone, foe.zone) <= reach for foe in foes)
    }
    nearest = min(costs, key=costs.__getitem__, default=None)
    return None if nearest == fighter.zone else nearest
