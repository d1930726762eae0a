"""The form fields and the roll that every Move shares.

A Move rolls 2d6 plus a stat, and the result is 10+, 7–9 or a miss. With Hope it rolls 3d6 and keeps the best two, and
with Despair the worst two. Having both cancels them out.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from tableside.engine.common_fields import read_modifier
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Band, Mod, Outcome, Roll
from tableside.engine.text import bare, fold, signed
from tableside.games.fellowship.characters import AnyCharacter, Hero, Item, Outsider, Target
from tableside.games.fellowship.content_types import DESPAIR, HOPE, MOVES, STAT_NAMED, STATS, Stat
from tableside.games.fellowship.move_wording import MISS, STRONG, WEAK
from tableside.games.fellowship.state import Campaign
from tableside.kit.homebrew.bonuses import Bonuses
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.roll_forms import read_bonuses, show_roll
from tableside.kit.roll_steps import OutcomeStep

FINISH_THEM = MOVES["finish_them"]
_DICE_KEPT = {
    "3d6kh2": "With Hope, you roll 3 dice and keep the best 2.",
    "3d6kl2": "With Despair, you roll 3 dice and keep the worst 2.",
}


class Attempt(Struct):
    """A Move that is ready to roll: the hero's id, the roll, and the ids of the heroes who work closely with them."""

    hero: str
    roll: Roll
    partners: list[str] = []
    # The hero's bonuses to any damage that the Move deals.
    damage: list[Mod] = []


class AttemptStep(OutcomeStep[Campaign]):
    """Rolls a Move and applies its result.

    A Move that nothing can delay calls the step's `run` from its form, so that the dice are thrown at once.
    """

    attempt: Attempt

    @property
    def roll(self) -> Roll:
        """The attempt's roll, as it was built when the Move's form was sent."""
        return self.attempt.roll

    def involves(self) -> Sequence[str]:
        """Return the id of the hero who rolls, and not those of their partners."""
        return [self.attempt.hero]

    def verdicts(self, world: Campaign) -> Sequence[str]:
        """Return the words that the roll's card shows for a 10+, a 7–9 and a 6−, in that order.

        A subclass must implement this.
        """
        raise NotImplementedError

    def on_outcome(self, play: Play[Campaign], outcome: Outcome) -> None:
        """Give the outcome this Move's words for its result, as its verdict."""
        verdicts = dict(zip((STRONG, WEAK, MISS), self.verdicts(play.world), strict=True))
        outcome.verdict = f"{outcome.band}: {verdicts[outcome.band]}"


def why_no_move(form: Form[Campaign], hero: Hero) -> str | None:
    """Return the reason that the hero cannot make a Move now, or None if they can.

    They cannot if they are Taken Out or dead, or if a question holds them, as an unpaid price does. Damage that is
    still to be marked does not stop a Move. An action that heals must check for that itself, as Feast does. For the
    character whom something is done to, use `why_behind`.
    """
    if hero.status != "active" and not hero.behind:
        return form.world.why_out(hero)
    return form.why_held(hero)


def read_hero(form: Form[Campaign]) -> Hero:
    """Ask which of the sender's heroes in this scene makes the Move. Refuses if none can.

    See `why_no_move` for who cannot. Call `record_move` once the form is done.
    """
    return form.actor(form.world.living(), why_not=lambda hero: why_no_move(form, hero), none="You have no hero.")


def read_weapon(form: Form[Campaign], hero: Hero) -> Item | None:
    """Ask which weapon the hero uses, and show its cost in Ammo. Returns None for no weapon.

    The Ammo is not spent until the caller calls `spend_ammo`.
    """
    weapons = [item for item in hero.gear if any(map(item.has, ("Melee", "Ranged", "Ammo", "Piercing")))]
    weapon = form.maybe(
        "weapon",
        "Weapon",
        weapons,
        default=next((item for item in weapons if not item.has("Ammo")), None),
        note=lambda item: f"{item.uses} Ammo" if item.has("Ammo") else "",
        why_not=lambda item: (
            f"There is no Ammo left for the {bare(item.name)}." if item.has("Ammo") and not item.uses else None
        ),
    )
    if weapon and weapon.has("Ammo"):
        form.spend("1 Ammo", hero, weapon.uses)
    return weapon


def spend_ammo(play: Play[Campaign], hero: Hero, weapon: Item | None) -> None:
    """Spend one Use of the weapon and log it, if the weapon has the tag Ammo."""
    if weapon and weapon.has("Ammo"):
        weapon.uses -= 1
        play.say(f"{hero.name} spends 1 Ammo, which leaves {weapon.uses or 'none'} for the {bare(weapon.name)}.")


def read_stat(form: Form[Campaign], hero: Hero, stats: Iterable[Stat] = STATS) -> Stat:
    """Ask which of `stats` the hero rolls. Their best one is filled in, counting a marked stat as 2 lower."""
    stats, world = list(stats), form.world
    return form.pick(
        "stat",
        "Stat",
        stats,
        default=max(stats, key=lambda stat: world.stat_score(hero, STATS[stat])),
        called=world.stat_names().__getitem__,
        note=lambda stat: signed(hero.score(stat)) + (", marked" if stat in hero.marks else ""),
    )


def move_roll(
    hero: AnyCharacter, label: str, mods: list[Mod], hope: Sequence[str] = (), despair: Sequence[str] = ()
) -> Roll:
    """Build a Move's roll: 2d6, or the best two of 3d6 with Hope, or the worst two with Despair.

    `hope` and `despair` list the reasons for each. If both have any, they cancel out.
    """
    notes = [f"{name}: {', '.join(why)}" for name, why in (("Hope", hope), ("Despair", despair)) if why]
    return Roll(
        label=label,
        by=hero.id,
        dice="2d6" if bool(hope) == bool(despair) else "3d6kh2" if hope else "3d6kl2",
        mods=mods,
        notes=notes + (["Hope and Despair cancel out"] if hope and despair else []),
        bands=[Band(STRONG, 10, "good"), Band(WEAK, 7), Band(MISS, None, "bad")],
    )


def bonds_mod(hero: Hero, other: AnyCharacter) -> Mod:
    """Return the modifier for rolling +Bonds, which is the number of Bonds that the hero holds with `other`."""
    return Mod(len(hero.bonds_with(other)), f"Bonds with {other.name}")


def read_attempt(
    form: Form[Campaign],
    hero: Hero,
    move: str,
    label: str,
    basis: Stat | Outsider | None,
    results: Sequence[str] = (),
    extra_mods: Sequence[Mod] = (),
    *,
    target: Target | None = None,
    dice: str = "",
) -> Attempt:
    """Ask for the fields that end every Move's form (partners, Hope, Despair and bonuses), and build the roll.

    Nothing is rolled yet, and the caller calls `record_move` after `form.done()`. `move` is the name that bonuses refer
    to, and `label` is the roll's title. `basis` is the stat to add, a Companion to roll +Bonds with, or None to add
    neither. The player may replace it with their Bonds with another hero. `extra_mods` are added to the roll, and
    `target` is for bonuses that depend on the target.

    If `results` describes 10+, 7–9 and a miss, the form shows them with the odds, and otherwise it shows no odds.
    `dice` replaces the usual 2d6, for a custom move. Hope and Despair then apply only if a bonus gives them.
    """
    world = form.world
    allies = [other for other in world.active() if other is not hero]
    partners = form.picks(
        "partners",
        "Working closely with",
        allies,
        default=[other for other in allies if other.id in hero.partners],
        note=lambda other: "gives Hope" if other.is_mutual_with(hero) else "gives Despair",
    )
    if allies:
        form.layout.help(
            "If you each have a Bond with the other, you get Hope: roll 3 dice, and keep the best 2. "
            "Otherwise you get Despair, and keep the worst 2."
        )
    form.layout.section("Modifiers", folded=True)
    others = [other for other in world.fellowship() if other is not hero]
    ally = form.maybe(
        "carry_on",
        "Finish an ally’s attempt (adds your Bonds with them, instead of a stat)",
        others,
        nothing="Nobody",
        note=lambda other: signed(len(hero.bonds_with(other))),
    )
    hope = [form.text("hope", f"Other reason for {HOPE}", required=False)]
    despair = [form.text("despair", f"Other reason for {DESPAIR}", required=False)]
    mods = [*extra_mods, *read_modifier(form, has_section=False)]
    form.layout.section()
    rolled, aimed = ally or basis, world.find(target.id) if target else None
    roll_context = RollContext(hero, [move], STATS[rolled] if isinstance(rolled, str) else "", aimed)
    bonuses = read_bonuses(
        form, roll_context, *([RollContext(hero, ["damage"], "", aimed)] if move == FINISH_THEM else [])
    )
    if stat := STAT_NAMED.get(bonuses.stat):
        mods.insert(0, Mod(hero.score(stat), world.stat_label(bonuses.stat)))
        despair += [f"{mods[0].reason} is marked"] if stat in hero.marks else []
    elif isinstance(rolled, Hero | Outsider):
        mods.insert(0, bonds_mod(hero, rolled))
    hope += [f"working with {other.name}" for other in partners if other.is_mutual_with(hero)]
    despair += [f"no mutual Bond with {other.name}" for other in partners if not other.is_mutual_with(hero)]
    roll = move_roll_with_bonuses(hero, label, mods, bonuses, [*filter(None, hope)], [*filter(None, despair)], dice)
    for band, result in zip(roll.bands, results, strict=False):
        form.note(f"{band.name}: {result}.")
    if not roll.hidden_part:
        for reason in roll.notes:
            form.cost(reason)
        if not dice and roll.dice in _DICE_KEPT:
            form.note(_DICE_KEPT[roll.dice])
    damage = [mod for tally in bonuses.numbers for mod in tally.mods]
    return Attempt(hero.id, show_roll(form, roll) if results else roll, [other.id for other in partners], damage)


def move_roll_with_bonuses(
    roller: AnyCharacter,
    label: str,
    mods: list[Mod],
    bonuses: Bonuses,
    hope: Sequence[str] = (),
    despair: Sequence[str] = (),
    dice: str = "",
) -> Roll:
    """Build a Move's roll as `move_roll` does, adding the roller's bonuses. Their advantage counts as Hope.

    If `dice` is given, return a plain roll of those dice with no bands. Advantage then adds a die, and `hope` and
    `despair` are ignored.
    """
    if dice:
        return bonuses.join(Roll(label=label, by=roller.id, dice=dice, mods=mods))
    tally = bonuses.roll
    reasons = [*tally.advantage, *hope], [*tally.disadvantage, *despair]
    return bonuses.mark(move_roll(roller, label, [*mods, *tally.mods], *reasons))


def read_custom_move_roll(
    form: Form[Campaign], mover: AnyCharacter, move: OwnMove, dice: str, target: AnyCharacter | None
) -> Roll:
    """Ask for the stat and the modifiers of a custom move from a pack, and return its roll. An NPC adds no stat.

    For a hero, sending the form also records that they have made a Move. `dice` replaces 2d6 unless it is empty.
    """
    if isinstance(mover, Outsider):
        bonuses = read_bonuses(form, RollContext(mover, [move.name], "", target))
        return move_roll_with_bonuses(mover, move.name, read_modifier(form), bonuses, dice=dice)
    allowed = [stat for stat in STATS if fold(move.stat) in ("", stat)] or STATS
    stat = read_stat(form, mover, allowed) if move.adds_stat(form.library) else None
    aimed = Target(target.id, target.name) if target else None
    attempt = read_attempt(form, mover, move.name, move.name, stat, target=aimed, dice=dice)
    form.pay_when_sent(lambda play: record_move(play, attempt))
    return attempt.roll


def record_move(play: Play[Campaign], attempt: Attempt) -> None:
    """Record that the hero has made a Move in this scene, and who worked closely with them.

    Partners are recorded on both heroes' sheets, and stay until a later Move changes them or the scene ends. Nothing is
    recorded for a hero who only helps with a question from the previous scene.
    """
    hero = play.world.hero(attempt.hero)
    if "scene" in play.action.outlived and not hero.behind:
        # The hero is only helping with a question from the previous scene, which does not count in this one.
        return
    hero.has_moved, hero.partners = True, list(attempt.partners)
    for other in play.world.heroes_here():
        if other is not hero and bool(other.behind) == bool(hero.behind):
            other.partners = [id for id in other.partners if id != hero.id]
            if other.id in hero.partners:
                other.partners.append(hero.id)
