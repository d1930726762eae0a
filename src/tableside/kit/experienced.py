"""The parts of a character builder with which the GM copies in a hero who has already been played elsewhere.

The GM enters the sheet as it stands, so no budget applies and nothing is rolled. It is all one command, with one line
in the story.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from msgspec import structs

from tableside.engine.content import Content
from tableside.engine.editing import Edit, settings_of
from tableside.engine.forms import Form
from tableside.engine.keys import at_name
from tableside.kit.characters import seat_for_newcomer
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.held_traits import HeldTrait
from tableside.kit.homebrew.learning import has_entry
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.sheet_updates import give_common_rules
from tableside.kit.homebrew.trait_types import Trait

C = TypeVar("C", bound=Content)
MOST_OF_A_KIND = 20


def read_builder(form: Form[Any]) -> tuple[str | None, bool]:
    """Begin a character builder. Return the seat that will own the hero, and whether the hero is experienced.

    Only the GM can build an experienced hero, and can give one to any player.
    """
    if not form.seat.gm:
        return seat_for_newcomer(form), False
    form.shortcuts = {"Build an experienced hero": {"experienced": "true"}}
    is_experienced = form.flag(
        "experienced", "An experienced hero", help="Copy in a sheet as it stands, without the limits on a new hero."
    )
    return seat_for_newcomer(form, any_player=is_experienced), is_experienced


def each_named(form: Form[Any], field: str, label: str, default: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """Ask for up to `MOST_OF_A_KIND` names, and yield (prefix, name) for each.

    Start the names of that thing's own fields with the prefix. They appear in a section under its name. Run the loop to
    its end, which closes the last section.
    """
    form.layout.section()
    names = form.names(field, label, default, most=MOST_OF_A_KIND)
    form.layout.help("Write one name on each line. You can then fill in the details of each.")
    for number, name in enumerate(names[:MOST_OF_A_KIND], 1):
        form.layout.section(name)
        yield f"{field}_{number}_", name
    form.layout.section()


def read_made_up(form: Form[Any], field: str, label: str, make: Callable[..., C]) -> list[C]:
    """Ask for the names of some things that no pack has, and then for the details of each. Return them.

    `make` is their type. The details are its editable fields and a description. A faulty thing is still returned, and
    its faults are recorded as problems on the form.
    """
    things = []
    for prefix, name in each_named(form, field, label):
        thing = make(name=name)
        Edit(form, thing, prefix=prefix, skip=("name",)).apply()
        if all(setting.name != "text" for setting in settings_of(type(thing))):
            thing = structs.replace(thing, text=form.sentence(f"{prefix}text", "Description", required=False))
        for fault in thing.faults(form.library):
            form.problem(field, f"{name}: {fault}")
        things.append(thing)
    return things


def read_traits_and_counters(form: Form[Any], hero: KitCharacter) -> None:
    """Ask on a page of its own for a new hero's further traits, learned moves and the values of their counters.

    `hero` is changed at once, even in a preview, so they must not be in the world yet. They are also marked as a hero,
    and given the rules that every character has.
    """
    form.layout.page("Traits")
    hero.hero = True
    give_common_rules(form.library, hero)
    lacking = [one for one in form.library.all(Trait) if hero.missing_traits([one.name])]
    form.layout.section("Traits from the rules", folded=True)
    traits = form.picks("traits", "Traits that they have gained", lacking, note=form.library.describe)
    hero.traits += map(HeldTrait.of, [*traits, *read_made_up(form, "own_traits", "Traits of their own", Trait)])
    if moves := [one for one in form.library.all(OwnMove) if one.tags and not has_entry(hero, one)]:
        hero.learned_moves += form.picks("learned", "Moves that they have learned", moves, note=form.library.describe)
    form.layout.section("Counters")
    for bound in hero.bound_counters():
        counter = bound.counter
        most = max(999, bound.value) if counter.top is None else counter.top
        name = f"counter.{at_name(counter.name).lower()}"
        bound.set(form.number(name, counter.name, bound.value, least=counter.least, most=most))
    form.layout.section()
