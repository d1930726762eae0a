"""The Feast, at which heroes spend Food to heal.

Each eater costs one Use of Food and clears one marked stat, and a shared meal clears one more. A hero can Feast between
scenes, and in a new scene until their first Move or damage.
"""

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.text import bare, counted, listed
from tableside.games.fellowship.characters import AnyCharacter, Hero, Item
from tableside.games.fellowship.damage import DamageComing, HarmHero
from tableside.games.fellowship.healing import Mark, heal, marks_of
from tableside.games.fellowship.state import Campaign

_NOBODY_HURT = "Nobody at this Feast is hurt, so the Food heals nothing."


def _why_cannot_feast(form: Form[Campaign], eater: AnyCharacter) -> str | None:
    """Return the reason that the character cannot Feast now, or None if they can. Any NPC can.

    A hero can between scenes, and in a scene until they make a Move, damage comes their way or they are Taken Out. A
    hero who is still finishing the previous scene cannot.
    """
    world = form.world
    if not isinstance(eater, Hero):
        return None
    is_hit = any(step.hero == eater.id for step in form.context.waiting(HarmHero))
    is_hit |= any(step.victim == eater.id for step in form.context.waiting(DamageComing))
    if eater.behind or (not world.between_scenes and (eater.has_moved or is_hit or eater.status != "active")):
        return f"{eater.name} has already acted or been hit in this scene, and cannot Feast until it ends."
    return None


def _read_food(form: Form[Campaign], host: Hero, needed: int) -> list[tuple[Hero, Item, int]]:
    """Ask how much of each hero's Food is eaten, and return (owner, item, Uses) for each item that is used.

    The host's Food is filled in first. The form gets a problem unless the Uses add up to `needed`. Nothing is spent.
    """
    form.layout.section("Choose whose Food is eaten", folded=True)
    owners = sorted(form.world.living(), key=lambda hero: hero is not host)
    shares, short = [], needed
    for hero, item in [(owner, food) for owner in owners for food in owner.usable("Food")]:
        share = form.number(
            f"food_{item.id}", f"{hero.name}’s {bare(item.name)}", max(0, min(short, item.uses)), most=item.uses
        )
        shares += [(hero, item, share)] if share else []
        short -= share
    if short:
        form.problem(
            None,
            f"This Feast needs {needed} Food, one for each eater. "
            f"The total under “Choose whose Food is eaten” is {needed - short}.",
        )
    form.cost(listed(f"{share} of {hero.name}’s {bare(item.name)}" for hero, item, share in shares) or "No Food")
    return shares


@action("Feast", group="Gear", rule="Feast", icon="utensils", keywords="heal eat food")
def feast(form: Form[Campaign]) -> None:
    """Eat between scenes to heal. Each eater spends 1 Food and heals one marked stat. If you eat together, one of you
    heals a second stat.
    """
    # Guests eat Food too, and make a meal shared. The extra mark for sharing is healed only once between two scenes.
    world = form.world
    host = form.actor(world.living(), label="Who brings the Food", why_not=lambda hero: _why_cannot_feast(form, hero))
    party: list[AnyCharacter] = [*world.living(), *(one for one in world.companions() if one.visibility == "shown")]
    eaters = form.picks(
        "eaters", "Who eats", party, least=1, default=[host], why_not=lambda one: _why_cannot_feast(form, one)
    )
    guests = form.number(
        "guests",
        "Number of other eaters",
        most=20,
        help="Count anyone who is not listed above, such as a villager. Each eats 1 Food.",
    )
    healed = [
        form.pick(f"heal_{one.id}", f"{one.name} heals", marks, called=lambda mark: mark.stat)
        for one in eaters
        if (marks := marks_of(world, one))
    ]
    left = [mark for one in eaters for mark in marks_of(world, one) if mark.id not in [done.id for done in healed]]
    bonus: list[Mark] = []
    if left and len(eaters) + guests > 1 and not world.shared_bonus_used:
        bonus = [form.pick("bonus", "Extra stat healed by eating together", left)]
    shares = _read_food(form, host, len(eaters) + guests)
    if not healed:
        form.warn(_NOBODY_HURT)
    play = form.done()
    play.say(f"A Feast for {listed([*(one.name for one in eaters), *([counted(guests, 'guest')] if guests else [])])}.")
    _serve(play, shares, healed + bonus)
    if not healed:
        play.say(_NOBODY_HURT)
    world.shared_bonus_used |= bool(bonus)


def _serve(play: Play[Campaign], shares: list[tuple[Hero, Item, int]], healed: list[Mark]) -> None:
    """Spend the Food, heal the marked stats, and log each. `shares` holds (owner, item, Uses to spend)."""
    for hero, item, share in shares:
        item.uses -= share
        play.pay(f"{hero.name} spends {share} Food from their {bare(item.name)} ({item.uses} left).")
    for mark in healed:
        heal(play, mark)
