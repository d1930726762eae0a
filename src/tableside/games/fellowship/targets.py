"""Choosing the target of a Move, which is a character or anything that the player names, such as a locked gate."""

from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.keys import within
from tableside.engine.text import fold
from tableside.games.fellowship.characters import AnyCharacter, Hero, Outsider, Target
from tableside.games.fellowship.state import Campaign


def read_target(form: Form[Campaign], hero: Hero, label: str = "Target", *, default: Target | None = None) -> Target:
    """Ask for a Move's target: another character who is in play here, or a thing that the player names.

    A hero who is still finishing the previous scene cannot be picked. Without a `default`, a foe in the scene is filled
    in, preferring one over whom the hero has an Advantage.
    """
    world = form.world
    people: list[AnyCharacter] = [*sorted(world.outsiders(), key=lambda one: one.is_companion), *world.active()]
    targets = [Target(one.id, one.name) for one in people if one is not hero]
    targets += {one.over.id: one.over for one in world.advantages if one.over.is_thing}.values()
    with_advantage, foes = {one.over.id for one in world.advantages_of(hero)}, {one.id for one in world.foes_of(hero)}
    targets.sort(key=lambda target: target.id not in with_advantage)

    def is_likely(target: Target) -> bool:
        one = world.find(target.id)
        is_fair_game = one is None or (isinstance(one, Outsider) and not one.is_companion and world.is_here(one))
        return target.id in foes or (target.id in with_advantage and is_fair_game)

    default = default or next(filter(is_likely, targets), None)
    behind = {one.id: why_behind(world, one) for one in people}
    if target := form.maybe(
        "target",
        label,
        targets,
        nothing="Something else",
        default=default,
        why_not=lambda one: behind.get(one.id),
        firm=True,
    ):
        return target
    name = form.text("target_name", "Name of the person or thing", default.name if default and default.is_thing else "")
    return Target(_id_for_typed(form, name), name)


def _id_for_typed(form: Form[Campaign], name: str) -> str:
    """Return the target id for a thing whose `name` the player typed, such as "the gate".

    If the sender already knows a thing by that name, from an Advantage, an answer or an open action, its id is reused.
    A new id is "~" and a number. It is not made from the name, which may be private, because every player is sent these
    ids.
    """
    world, context = form.world, form.context
    steps = [step for action in context.open_here() if context.may_know(action) for step in action.steps]
    things = [*world.advantages, *(answer for hero in world.heroes_here() for answer in hero.answers), *steps]
    named = (one for thing in things for one in within(thing) if isinstance(one, Target) and one.is_thing)
    return next((one.id for one in named if fold(context.reveal(one.name)) == fold(name)), f"~{context.seq}")


def read_listener(form: Form[Campaign], hero: Hero, label: str) -> Target:
    """Ask whom the hero talks to, which can be any target that `read_target` allows, even a hero or a thing.

    An NPC in the scene is filled in, preferring one who is not a Companion.
    """
    here = [one for one in form.world.outsiders() if form.world.is_here(one)]
    listener = min(here, key=lambda one: one.is_companion, default=None)
    return read_target(form, hero, label, default=Target(listener.id, listener.name) if listener else None)


def who_answers_for(world: Campaign, target: Target) -> list[str]:
    """Return who answers for the target, as `Ask.who`: the target's id if it is a hero, or an empty list for the GM."""
    return [target.id] if isinstance(world.find(target.id), Hero) else []
