"""One form in which the GM plays the turn of every enemy."""

from tableside.engine.actions import action
from tableside.engine.common_fields import read_modifier
from tableside.engine.forms import Form
from tableside.engine.rolls import Mod
from tableside.games.two_d6.acting import talent_for, why_no_turn, why_pinned
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.combat import (
    HIT,
    PlannedAttack,
    attack_contexts,
    plan_attack,
    strike,
    weapons,
    why_not_wielded,
)
from tableside.games.two_d6.state import Adventure
from tableside.kit.homebrew.roll_forms import read_bonuses

PASS, LATER = "pass", "later"


def _likely_target(enemy: Adventurer, standing: list[Adventurer], taken: list[str]) -> Adventurer | None:
    """Return an enemy's default target: the one that they attacked last, or else the one with the fewest attackers.

    The choice is among `standing`, and is None if that is empty. `taken` has a target's id for each attack so far.
    """
    return min(standing, key=lambda one: (one.id != enemy.last_target, taken.count(one.id)), default=None)


def _read_enemy_action(
    form: Form[Adventure], enemy: Adventurer, taken: list[str], mods: list[Mod]
) -> PlannedAttack | str:
    """Ask whom one enemy attacks, and with what. Return the planned attack, or else `PASS` or `LATER`.

    `PASS` means that the caller should end their turn, and `LATER` that it should leave it. Only conscious targets are
    offered, and the chosen one's id is appended to `taken`. `mods` are the GM's modifiers to the roll to hit.
    """
    world = form.world
    foes = [world.character(enemy.grappling)] if enemy.grappling else world.foes_of(enemy)
    standing = [one for one in foes if one.is_up]
    options = {one.id: one.name for one in standing} | {PASS: "Does nothing", LATER: "I will play their turn later"}
    likely = _likely_target(enemy, standing, taken)
    chosen = form.pick(
        f"{enemy.id}_target",
        enemy.name,
        options,
        default=likely.id if likely else LATER,
        called=options.__getitem__,
        firm=True,
    )
    form.layout.look("row")
    if chosen in (PASS, LATER):
        return chosen
    row, target = form.fields[-1], world.character(chosen)
    usable = [item for item in weapons(enemy) if not why_not_wielded(enemy, item)]
    usable.sort(key=lambda item: item.id == "fists")
    weapon = usable[0]
    # Everyone has bare hands, so ask only if there are at least two real weapons.
    if len(usable) > 2:
        weapon = form.pick(f"{enemy.id}_weapon", "Weapon", usable, note=lambda item: item.damage)
        form.layout.look("row")
    to_hit, numbers = attack_contexts(enemy, target, weapon)
    bonuses = read_bonuses(form, to_hit, *numbers, prefix=f"{enemy.id}_")
    planned = plan_attack(world, enemy, target, weapon, talent_for(world, enemy, weapon.name), bonuses, mods)
    roll = planned.roll
    assert roll is not None
    roll.label = f"{enemy.name} to hit {target.name}"
    hits = next(one.chance for one in roll.chances() if one.name == HIT)
    row.help = f"{'Stands up. ' if enemy.prone else ''}{weapon.name}, {weapon.damage}: {hits:.0%} to hit"
    form.own_dice(roll, f"{enemy.id}_faces", enemy.name)
    taken.append(target.id)
    return planned


@action("Play the enemies’ turn", group="Fight", who="gm", rule="Turns", icon="swords")
def enemies_turn(form: Form[Adventure]) -> None:
    """Choose a target for each enemy, and roll all their attacks at once. If a hero goes down, the remaining attacks on
    that hero are skipped.
    """
    # Starts a separate action for each attack. A prone enemy who attacks stands up first. Enemies who cannot act, or
    # who are to act separately, keep their turn.
    up = [one for one in form.world.fight.up() if not one.is_party]
    if not up:
        form.refuse("It is not the enemies’ turn.")
    reasons = [why_no_turn(form, one) or why_pinned(one) for one in up]
    if all(reasons):
        form.refuse(reasons[0] or "")
    taken, mods = list[str](), read_modifier(form)
    choices = [
        (one, _read_enemy_action(form, one, taken, mods)) for one, reason in zip(up, reasons, strict=True) if not reason
    ]
    for reason in filter(None, reasons):
        form.note(reason)
    if all(choice == LATER for _, choice in choices):
        form.problem(None, "Choose a target, or “Does nothing”, for at least one enemy.")
    form.title, form.button = "The enemies’ turn", "Roll the attacks" if taken else "End their turn"
    form.speaker = choices[0][0] if len(choices) == 1 else None
    play = form.done()
    for enemy, choice in choices:
        if isinstance(choice, PlannedAttack):
            if enemy.prone:
                enemy.prone = False
                play.say(f"{enemy.name} spends their move standing up.")
            play.start("Attack", strike(play, choice, is_one_of_many=True))
            play.real_dice.hand_on(play.action, enemy.id)
        elif choice == PASS:
            play.world.fight.end_turn(enemy)
            play.say(f"{enemy.name}’s turn ends.")
