"""Starting a fight, and making an attack, from the roll to hit to the damage."""

from collections.abc import Sequence
from functools import cache
from typing import ClassVar

from msgspec import Struct, structs

from tableside.engine.actions import action
from tableside.engine.common_fields import read_modifier
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Band, Mod, Outcome, Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, true_keys
from tableside.games.two_d6.acting import (
    against_avoid,
    attribute_roll,
    defence_context,
    read_actor,
    read_talent,
    read_target,
    talent_for,
    use_action,
    why_pinned,
)
from tableside.games.two_d6.adventurers import Adventurer, Item
from tableside.games.two_d6.carrying import why_broken, why_no_room
from tableside.games.two_d6.rerollable_rolls import RerollableRoll, Setback
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.wounds import CHAIN_HELP, WOUND_HELP, WOUNDS, Damage, damage_roll, setback_from_wounds
from tableside.kit.homebrew.bonuses import Bonuses, Tally
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.roll_forms import read_bonuses, show_roll
from tableside.render.odds import percent

HIT = "Hit"
BREAKS = "Two 1s: the weapon breaks"


class Blow(Struct):
    """The details of an attack as it was declared, which the steps after the roll to hit need."""

    attacker: str
    target: str
    weapon: str
    """The id of the item, or "fists"."""
    damage: str
    """The weapon's damage, such as "d6+1"."""
    bonuses: list[Mod]
    """The modifiers to the damage roll."""
    at_the_fallen: bool
    """Whether the target was already unconscious when the attack was declared. Only such a blow kills."""
    armor: int | None = None
    """The target's Armor when the attack was declared. If None, their Armor at the time of the damage is used."""
    attempt: str = ""
    """The attack's title on its card."""
    advantage: list[str] = []
    """The reasons for advantage and for disadvantage on the damage roll."""
    disadvantage: list[str] = []

    def damage_to(self, world: Adventure) -> Roll:
        """Build the roll for this attack's damage, with its bonuses, against the target's Armor. Nothing is rolled yet.

        Raises `Gone` if the target has left.
        """
        target, by = world.character(self.target), self.attacker if world.find(self.attacker) else None
        roll = damage_roll(by, target, self.damage, target.armor if self.armor is None else self.armor)
        roll.attempt = self.attempt
        return Tally(self.bonuses, self.advantage, self.disadvantage).join(roll)


class ToHit(RerollableRoll, tag="2d6.to_hit"):
    """Rolls to hit. A hit goes on to the offer to sunder, and two 1s break the weapon."""

    blow: Blow
    # True if several attacks were declared together. This one is called off if an earlier one has felled its target.
    spares_the_fallen: bool = False

    def call_off_if_moot(self, play: Play[Adventure]) -> bool:
        """Log it and return True if this is one of several attacks, is not yet rolled, and its target is already down.

        Raises `Gone` if the attacker or the target has left.
        """
        attacker, target = self.participants(play.world)
        if self.spares_the_fallen and self.outcome is None and not target.is_up:
            play.say(
                f"{attacker.name} does not attack, because {target.name} is already down.", attempt=self.blow.attempt
            )
            # Hand back the typed dice, so that the log reports them as not needed.
            play.real_dice.type_ahead(play.action, attacker.id, self.roll.faces)
            return True
        return False

    def participants(self, world: Adventure) -> list[Adventurer]:
        """Return the attacker and the target. Raises `Gone` if either has left."""
        return [world.character(self.blow.attacker), world.character(self.blow.target)]

    def relies_on(self) -> Sequence[str]:
        """Return a list of just the target's id, since the attack reads their numbers."""
        return [self.blow.target]

    def setback(self, world: Adventure, outcome: Outcome) -> Setback | None:
        """Return the attacker's setback if this outcome would break their weapon, or else None."""
        return Setback(world.character(self.blow.attacker), "break a weapon") if outcome.band == BREAKS else None

    def resolve(self, play: Play[Adventure], outcome: Outcome) -> Steps:
        """On a hit, return the `OfferSunder` step, which leads to the damage. On two 1s, break the weapon and log it.

        A natural weapon or bare hands only miss on two 1s, and a miss does nothing.
        """
        attacker = play.world.character(self.blow.attacker)
        if outcome.band == BREAKS:
            for item in play.world.all_items():
                if item.id == self.blow.weapon:
                    item.broken = True
                    play.say(f"{attacker.name} breaks their {bare(item.name)}.")
        return [OfferSunder(self.blow)] if outcome.band == HIT else []


class OfferSunder(Step[Adventure], tag="2d6.sunder"):
    """Asks a skilled fighter who is hit whether they break some gear to stop the blow. If not, damage is rolled."""

    blow: Blow

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return a list of just the id of the character who is hit."""
        return [self.blow.target]

    def ask(self, world: Adventure) -> Ask | None:
        """Ask the target's player, or return None if the target has nothing to sunder or has said that they never do.

        A standing order to break a particular item answers the question.
        """
        target = world.character(self.blow.target)
        if not sunderable(target) or target.sunder == "never":
            return None
        attacker = world.find(self.blow.attacker)
        by = f" by {attacker.name}" if attacker and not attacker.is_hidden else ""
        return Ask(
            title=f"{target.name} is hit{by}: sunder something?",
            text=(
                f"You can sunder (break) a piece of your gear to avoid all the damage of this hit "
                f"({self.blow.damage}). {CHAIN_HELP}"
            ),
            who=[target.id],
            default=None if world.house_rules.overkill else {"item": ""},
            auto_answer=None if target.sunder == "ask" else {"item": target.sunder},
            holds=[target.id],
            rule="Attacks",
        )

    def run(self, play: Play[Adventure]) -> Steps:
        """Return the step that rolls the damage, because the target does not sunder."""
        return [Damage(self.blow.target, self.blow.at_the_fallen, roll=self.blow.damage_to(play.world))]

    def answer(self, form: Form[Adventure]) -> Steps:
        """Break the chosen item, which ends the attack. If none is chosen, return the step that rolls the damage."""
        target = form.world.character(self.blow.target)
        item = form.maybe("item", "Item to break", sunderable(target), nothing="Take the hit")
        if item is None:
            form.button = "Take the hit"
            roll = form.odds(self.blow.damage_to(form.world))
            against = f" against {roll.against}" if form.knows_numbers(target) else ""
            form.will(f"Nothing breaks, and the damage is rolled{against}")
            setback = setback_from_wounds(form.world, target, max(WOUNDS.values()), self.blow.at_the_fallen)
            if setback and form.knows_numbers(target):
                form.warn(f"{target.name} could {setback.what}.")
            form.done()
            return [Damage(target.id, self.blow.at_the_fallen, roll=roll)]
        form.button = "Sunder it"
        form.will(f"{target.name} breaks the {bare(item.name)}, and takes no damage")
        left = structs.replace(target, items=[one for one in target.items if one is not item]).armor
        if left != target.armor and form.knows_numbers(target):
            form.will(f"Armor falls from {target.armor} to {left}")
        play = form.done()
        item.broken = True
        play.say(f"{target.name} sunders their {bare(item.name)}, and takes no damage.")
        return []


def sunderable(character: Adventurer) -> list[Item]:
    """Return the items that a character could break to stop a blow. Only a conscious, skilled fighter has any.

    Trinkets, natural weapons, broken items and the contents of a pack are left out.
    """
    if not (character.is_skilled and character.is_up):
        return []
    return [item for item in character.items if item.place != "trinket" and not (item.broken or item.natural)]


def weapons(character: Adventurer) -> list[Item]:
    """Return a character's weapons: first those in hand, then their bare hands, and then those that are stowed.

    Broken weapons are included, so check each with `why_not_wielded`. The item for bare hands has the id "fists", and
    is shared, so do not change it.
    """
    fists = next((ability.fists for ability in character.abilities if ability.fists), "d3")
    in_hand = [item for item in character.items if item.kind == "weapon" and item.place == "held"]
    stowed = [item for item in character.belongings() if item.kind == "weapon" and item not in in_hand]
    return [*in_hand, _bare_hands(fists), *stowed]


@cache
def _bare_hands(damage: str) -> Item:
    """Return an item that stands for bare hands, with the id "fists". It is cached and shared, so do not change it."""
    return Item(id="fists", name="Bare hands", kind="weapon", damage=damage, natural=True)


def why_not_wielded(character: Adventurer, weapon: Item) -> str | None:
    """Return the reason why a character cannot attack with a weapon now, or None.

    It must be unbroken, and either in hand or attached with room in their hands to draw it. In a grapple, it must take
    at most one Hand. Bare hands always pass. Whether the character can act is not checked.
    """
    if weapon.broken:
        return why_broken(weapon)
    if character.grappling and weapon.bulk > 1:
        return "In a grapple, you can use only fists and one-Hand weapons."
    if weapon.id == "fists" or weapon in character.at("held"):
        return None
    if weapon in character.at("attached"):
        return why_no_room(character, weapon, "held")
    return f"You can attack only with a weapon that you hold. Move the {bare(weapon.name)} to your hand first."


class PlannedAttack(Struct):
    """An attack that is planned but not yet made. `roll` is None if the target is unconscious and cannot be missed."""

    weapon: Item
    roll: Roll | None
    blow: Blow


def attack_contexts(
    attacker: Adventurer, target: Adventurer, weapon: Item
) -> tuple[RollContext | None, list[RollContext]]:
    """Return the `RollContext` of an attack's roll to hit, and those of its damage and the target's Armor and Avoid.

    Against an unconscious target the first is None, and Avoid is left out.
    """
    idle = [item for item in attacker.items if item.kind == "weapon" and item is not weapon]
    damage = RollContext(attacker, ["damage", f"{'ranged' if weapon.ranged else 'melee'} damage"], "", target, idle)
    numbers = [damage, defence_context(target, "Armor", attacker)]
    if target.unconscious:
        return None, numbers
    attribute, kind = ("Clarity", "ranged") if _shoots(attacker, weapon) else ("Strength", "melee")
    to_hit = RollContext(attacker, ["Attack", f"{kind} attack"], attribute, target, idle)
    return to_hit, [*numbers, defence_context(target, "Avoid", attacker)]


def _shoots(attacker: Adventurer, weapon: Item) -> bool:
    """Whether this is a ranged attack. In a grapple, a ranged weapon is used in melee."""
    return weapon.ranged and not attacker.grappling


def plan_attack(
    world: Adventure,
    attacker: Adventurer,
    target: Adventurer,
    weapon: Item,
    talent: str | None,
    bonuses: Bonuses,
    mods: Sequence[Mod] = (),
) -> PlannedAttack:
    """Build an attack's roll to hit and its `Blow`, without rolling or changing the world. `strike` makes the attack.

    `bonuses` must be for the contexts from `attack_contexts`. Aiming a shot and attacking from hiding each add +2.
    `mods` are added to the roll to hit, or to the damage if the target is unconscious and there is no roll to hit.
    """
    damage, armor, *avoid = bonuses.numbers
    blow = Blow(
        attacker=attacker.id,
        target=target.id,
        weapon=weapon.id,
        damage=weapon.damage,
        bonuses=damage.mods,
        at_the_fallen=target.unconscious,
        armor=max(0, target.armor + armor.total),
        advantage=damage.advantage,
        disadvantage=damage.disadvantage,
    )
    if target.unconscious:
        blow.bonuses += mods
        return PlannedAttack(weapon, None, blow)
    edges = true_keys({"aim": _shoots(attacker, weapon) and attacker.aiming, "from hiding": attacker.hiding})
    roll = attribute_roll(world, attacker, bonuses, "To hit", talent, [*(Mod(2, why) for why in edges), *mods])
    roll.fumble = Band("Miss" if weapon.natural else BREAKS, None, "bad")
    return PlannedAttack(weapon, against_avoid(bonuses.join(roll), world, target, avoid[0], HIT, "Miss"), blow)


def strike(play: Play[Adventure], planned: PlannedAttack, *, is_one_of_many: bool = False) -> Steps:
    """Make a planned attack: draw the weapon if needed, use the attacker's Action, and return the attack's steps.

    The attacker stops hiding, and a ranged attack uses up their aim. If the attack `is_one_of_many` that are declared
    together, it is called off when an earlier one fells its target.
    """
    weapon, roll, blow = planned.weapon, planned.roll, planned.blow
    attacker, target = play.world.character(blow.attacker), play.world.character(blow.target)
    blow.attempt = f"{attacker.name if is_one_of_many else weapon.name} → {target.name}"
    if weapon.place == "attached":
        weapon.place = "held"
        play.say(f"{attacker.name} draws their {bare(weapon.name)}.", role="working")
    play.say(f"{attacker.name} attacks {target.name} ({weapon.name}).", attempt=blow.attempt)
    attacker.last_target, attacker.hiding = target.id, False
    if _shoots(attacker, weapon):
        attacker.aiming = False
    use_action(play.world, attacker)
    if roll is None:
        play.say(f"{target.name} is unconscious, so the attack cannot miss.")
        return [OfferSunder(blow)]
    roll.attempt = blow.attempt
    return [ToHit(blow, is_one_of_many, roll=roll)]


def _show_chance_to_wound(form: Form[Adventure], blow: Blow) -> None:
    """Note on an attack's form how likely a hit is to wound. Players are not told if it would reveal hidden numbers."""
    roll = blow.damage_to(form.world)
    if form.seat.gm or not roll.hides_odds:
        chance = sum(one.chance for one in roll.chances() if WOUNDS[one.name])
        form.note(f"If this hits, the chance of at least one Wound is {percent(chance)}.")


@action("Attack", group="Fight", rule="Attacks", icon="sword")
def attack(form: Form[Adventure]) -> Steps:
    """Roll 2d6 and add Strength, or Clarity for a ranged weapon. You hit if you beat the target’s Avoid."""
    # Uses the attacker's Action, and returns the steps that roll to hit and then for damage. In a grapple, the only
    # target is the other wrestler. An unconscious target is hit without a roll.
    world = form.world
    attacker = read_actor(form, why_pinned)
    if attacker.grappling:
        target = form.pick("target", "Target", [world.character(attacker.grappling)], firm=True)
    else:
        target = read_target(form, attacker)
    weapon = form.pick(
        "weapon",
        "Weapon",
        weapons(attacker),
        note=lambda item: item.damage + (", you draw it" if item.place == "attached" else ""),
        why_not=lambda item: why_not_wielded(attacker, item),
    )
    talent = read_talent(form, attacker, talent_for(world, attacker, weapon.name))
    to_hit, numbers = attack_contexts(attacker, target, weapon)
    planned = plan_attack(
        world, attacker, target, weapon, talent, read_bonuses(form, to_hit, *numbers), read_modifier(form)
    )
    if target.unconscious:
        form.warn(f"{target.name} is unconscious. This attack cannot miss, and any Wound will kill them.")
    form.note(WOUND_HELP)
    if planned.roll and form.is_shown:
        _show_chance_to_wound(form, planned.blow)
    show_roll(form, planned.roll or planned.blow.damage_to(world))
    return strike(form.done(), planned)


@action("Start a fight", group="Fight", who="gm", rule="Turns", icon="swords", keywords="combat initiative battle")
def start_fight(form: Form[Adventure]) -> None:
    """The heroes take their turns in order, and then the enemies take theirs. Nobody rolls initiative."""
    if form.world.turns:
        form.refuse("A fight has already started.")
    if len(form.world.in_play()) < 2:
        form.refuse("A fight needs at least two characters. Add an NPC first.")
    present = form.world.in_play()
    fighters = form.picks(
        "characters",
        "Who fights",
        present,
        least=2,
        default=[one for one in present if one.hero or (one.is_up and one.id not in form.world.withdrawn)],
    )
    sides = [[one for one in fighters if one.is_party == is_party] for is_party in (True, False)]
    if all(sides) and not all(any(one.is_up for one in side) for side in sides):
        form.problem("characters", "Everyone on one side is down. Choose someone on each side who can fight.")
    enemies_open = form.flag("enemies_first", "The enemies go first")
    play = form.done()
    seats: list[str | None] = [*(seat.id for seat in form.context.seats), None]
    # The side that opens comes first. Within a side, heroes come before NPCs, in seating order.
    fighters.sort(key=lambda one: (one.is_party == enemies_open, not one.hero, seats.index(one.seat)))
    play.world.fight.begin(play, fighters)


@action("Choose when to sunder", rule="Attacks", icon="list-checks", minor=True)
def orders(form: Form[Adventure]) -> None:
    """Decide now whether you break an item to stop a hit, so that the game does not have to wait for you. Once that
    item is broken, you are asked again.
    """
    character = form.actor(
        [one for one in form.world.characters if one.is_skilled], none="Only a skilled fighter can sunder their gear."
    )
    options = {"ask": "Ask me each time", "never": "Never sunder"}
    options |= {item.id: f"Sunder the {bare(item.name)}" for item in sunderable(character)}
    order = form.choose("sunder", "When hit", options, character.sunder)
    play = form.save()
    character.sunder = order
    play.note(character, f"When {character.name} is hit: {options[order][0].lower()}{options[order][1:]}.")
