"""Granting and revoking traits, adjusting counters, and setting clocks."""

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.editing import wants_removal
from tableside.engine.endings import why_harm_pending
from tableside.engine.errors import NotYours
from tableside.engine.forms import Form
from tableside.engine.private_text import audience_of
from tableside.engine.text import fold, listed
from tableside.kit.homebrew import changes
from tableside.kit.homebrew.amounts import MAX_COUNTER
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.clock_kinds import kinds_of_clock
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter, Clock, choice_of
from tableside.kit.homebrew.effects import change_counter
from tableside.kit.homebrew.learning import forget_move
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.named_copies import CopyRules
from tableside.kit.homebrew.named_types import kind_named
from tableside.kit.homebrew.naming import add_by_hand
from tableside.kit.homebrew.pack_terms import ANY, shared_counter_names
from tableside.kit.homebrew.rule_types import WHEN_HELP, Bonus
from tableside.kit.homebrew.sheet_updates import log_updated_sheets, update_sheet
from tableside.kit.homebrew.trait_types import Trait
from tableside.kit.homebrew.wording import UNTIL
from tableside.kit.world import KitWorld

RULE = "Traits and counters"
MOST_CLOCKS = 30
KitForm = Form[KitWorld[KitCharacter]]


def _read_made_up(form: KitForm) -> Trait:
    """Ask the GM to describe a new trait that is in no pack, and return it.

    It has a name, a description, a duration and at most one bonus, which is on every roll.
    """
    trait = Trait(name=form.text("name", "Name") or "?", text=form.prose("text", "Description"))
    add = form.number(
        "add", "Modifier to every roll", least=-20, most=20, suggest={-2: "−2", -1: "−1", 0: "0", 1: "+1"}
    )
    when = form.text("when", "When it applies", required=False, help=WHEN_HELP) if add else ""
    trait.bonuses = [Bonus(on=[ANY], add=add, when=when)] if add else []
    trait.until = form.optional("until", "How long it lasts", UNTIL, "Permanently")
    return trait


@action("Give a trait", group="Rewards", who="gm", rule=RULE, icon="badge-plus", keywords="condition status")
def grant(form: KitForm) -> None:
    """Give a character a condition or an ability, such as Blinded. Choose one from the list, or write your own."""
    # A trait whose requirements the character lacks is given anyway, after a warning.
    character, known = form.actor(form.world.characters), form.library.all(Trait)
    first = next((one for one in known if character.missing_traits([one.name])), None)
    trait = form.maybe("trait", "Trait", known, nothing="Write a new trait", default=first, note=form.library.describe)
    trait = trait or _read_made_up(form)
    if trait.many:
        add_by_hand(form, character, trait)
        return
    if reason := changes.why_not_gained(character, trait):
        form.warn(reason)
    if not character.missing_traits([trait.name]):
        form.warn(f"{character.name} already has {trait.name}. A second copy adds nothing.")
    changes.gain_trait(form.save("Give trait"), character, trait)


def _traits_of(character: KitCharacter) -> list[Trait]:
    """Return a character's traits, each name once, including granted and replaced ones, but no named copies."""
    return list(
        {
            fold(one.name): one
            for one in character.all_rule_sources()
            if isinstance(one, Trait) and not isinstance(one, CopyRules)
        }.values()
    )


@action("Remove a trait", group="Corrections", who="gm", rule=RULE, icon="badge-minus")
def revoke(form: KitForm) -> None:
    """The character loses the trait, with its moves and counters. You can give it back later. You can also remove
    a move that they have picked.
    """

    def removable(one: KitCharacter) -> list[Trait | OwnMove]:
        return [*_traits_of(one), *one.learned_moves]

    character = form.actor(
        form.world.characters, why_not=lambda one: None if removable(one) else f"{one.name} has no traits."
    )
    trait = form.pick("trait", "Trait", removable(character), note=form.library.describe)
    if isinstance(trait, OwnMove):
        form.button = "Remove move"
        forget_move(form.done(), character, trait)
        return
    if needing := [one.name for one in _traits_of(character) if fold(trait.name) in map(fold, one.requires)]:
        form.warn(f"{character.name} will keep {listed(needing)}, which normally requires {trait.name}.")
    form.button = "Remove trait"
    changes.lose_trait(form.done(), character, trait.name)


def _adjustable(form: KitForm, character: KitCharacter | None) -> list[BoundCounter]:
    """Return the counters that this seat may change for a character.

    A player may change the public counters on the sheet. The GM may also change secret counters, clocks, and any
    counter in the library that is not on the sheet yet. If `character` is None, the GM gets only the clocks, and a
    player gets nothing.
    """
    own = [*character.bound_counters(), *character.counters_of_copies()] if character else []
    if not form.seat.gm:
        return [one for one in own if not one.counter.secret]
    others = [
        character.bind_counter(one, {})
        for one in form.library.all(OwnCounter)
        if character
        and one.of == "character"
        and not kind_named(form.library, one.name)
        and one.name not in form.library.once(shared_counter_names)
    ]
    found: dict[str, BoundCounter] = {}
    for bound in [*own, *form.world.bound_clocks(), *others]:
        found.setdefault(fold(choice_of(bound)), bound)
    return list(found.values())


def _keep_to_its_readers(form: KitForm, counter: OwnCounter) -> None:
    """Narrow the form's readers to those of a clock that was set in private, so that only they see the change.

    If a private scene changes a table clock that everyone sees, add a note about that to the form instead.
    """
    readers = audience_of(form.world, counter.name)
    if readers.is_private:
        form.readers &= form.context.within_scene(readers)
    elif form.world.is_private and counter.of == "table" and not counter.secret:
        form.note("Everyone sees this clock, so everyone will see the change.")


@action("Change a counter or a clock", group="Corrections", rule=RULE, icon="diff", minor=True)
def adjust(form: KitForm) -> None:
    """Raise or lower a counter or a clock. If it becomes full or empty, its effects happen."""
    # A player can change their own public counters. The GM can change any counter or clock, and a counter from the
    # library is added to the sheet if it is not there.
    world, clock = form.world, form.world.find_counter(None, str(form.args.get("counter", "")))
    if clock and not (form.seat.gm or clock.counter.secret):
        raise NotYours(f"Only the {form.context.game.gm_title} can move a clock.", "counter")
    candidates = [one for one in world.characters if _adjustable(form, one)]
    if form.seat.gm and (clock or not candidates):
        character = None
        form.ignore_args("character")
    else:
        none = f"Only the {form.context.game.gm_title} can move a clock, and your sheet has no counters."
        character = form.actor(candidates, none=none)
    bound_counters = {choice_of(one): one for one in _adjustable(form, character)}
    held = {name for name, one in bound_counters.items() if world.find_counter(character, one.reference)}

    def note(name: str) -> str:
        return changes.value_in_words(bound_counters[name]) if name in held else "not on the sheet yet"

    none = "There are no counters or clocks."
    chosen = form.pick(
        "counter", "Counter", bound_counters, note=note, called=lambda one: bound_counters[one].title, none=none
    )
    bound = bound_counters[chosen]
    name, counter = bound.title, bound.counter
    by = form.number("by", "Change by", 1, least=-MAX_COUNTER, most=MAX_COUNTER, suggest={-1: "−1", 1: "+1"})
    if (after := counter.bounded(bound.value + by)) == bound.value:
        form.problem("by", f"{name} would stay at {changes.value_in_words(bound)}.")
    elif after != bound.value + by:
        form.warn(f"{name} stops at {after}.")
    if counter.at(after):
        form.warn(f"{name} will be {'full' if after == counter.most else 'empty'}. {form.library.describe(counter)}")
    if character and not form.seat.gm and (reason := why_harm_pending(form, character)):
        form.refuse(reason)
    form.gm_only |= counter.secret and not form.warnings
    _keep_to_its_readers(form, counter)
    form.button, form.is_routine = "Change", True
    play = form.done()
    change_counter(play, character, changes.find_or_add_counter(play, character, bound.reference) or bound, by)


def _read_clock(form: KitForm, name: str, old: Clock | None) -> Clock:
    """Ask for a clock's size, and for a new one's kind or how long it is kept. Return a clock that is not in play yet.

    An `old` clock is copied under `name`, and its value is lowered if it no longer fits.
    """
    kinds = [] if old else form.library.once(kinds_of_clock)
    kind = None
    if kinds:
        kind = form.maybe("kind", "Kind", kinds, nothing="A plain clock", default=kinds[0], note=lambda one: one.text)
    usual = old or kind
    size, least = (usual and usual.top) or 4, max(0, usual.least) + 1 if usual else 1
    most = form.number("most", "Segments", size, least=least, most=max(24, size), suggest={4: "4", 6: "6", 8: "8"})
    if old:
        return structs.replace(old, name=name, id=fold(name), most=most, value=min(most, old.value), maxima={})
    new = Clock(name=name, id=fold(name), most=most, value=0)
    if kind:
        new.follow(kind)
        new.of, new.value = kind.of, new.first
    else:
        new.of = form.choose("of", "Keep it for", {"scene": "This scene", "table": "The whole campaign"})
    return new


@action("Set or change a clock", group="Story", who="gm", rule=RULE, icon="clock")
def clock(form: KitForm) -> None:
    """A clock is a circle of segments that you fill in to track a danger or a task, such as “The guards arrive”."""
    # Creates, edits or removes a clock that the GM made. Clocks that come from packs cannot be edited here.
    world = form.world
    clocks = [one for one in (*world.clocks, *world.scene_clocks) if not form.library.find(OwnCounter, one.name)]
    old = form.maybe("clock", "Clock", clocks, nothing="A new clock")
    if old:
        _keep_to_its_readers(form, old)
    if old and wants_removal(form):
        form.gm_only = old.secret
        changes.log_counter(form.done(), None, BoundCounter(old, {}), f"The clock {old.name} is removed.")
        (world.clocks if old.of == "table" else world.scene_clocks).remove(old)
        return
    name = form.text("name", "Name", old.name if old else "")
    others = (form.context.reveal(one.counter.name) for one in world.bound_clocks() if one.counter is not old)
    if form.library.find(OwnCounter, name) or fold(name) in map(fold, others):
        form.problem("name", "Another clock or counter has that name.")
    if not old and len(clocks) >= MOST_CLOCKS:
        form.problem("name", f"There can be at most {MOST_CLOCKS} clocks.", "Limits")
    new = _read_clock(form, name, old)
    new.secret = form.flag("secret", "GM-only", bool(old and old.secret))
    form.gm_only = new.secret and (old is None or old.secret)
    is_private = old is not None and audience_of(world, old.name).is_private
    if world.is_private and not (is_private or new.secret) and (old is None or old.secret):
        # Its name becomes private text, even if it was first typed for a secret clock.
        is_private = True
        form.typed.append(name)
        form.note(
            "Only the players in this private scene will see the clock, until you share it from “Written in private”."
        )
    elif old and old.of == "table" and not is_private:
        # A clock that everyone sees does not vanish when it is renamed.
        form.typed.clear()
    play = form.save("Save" if old else "Add clock")
    place = world.clocks if new.of == "table" else world.scene_clocks
    at = place.index(old) if old else len(place)
    place[at : at + 1] = [new]
    news = f"The clock {name} is at {new.value} of {new.most}."
    if is_private:
        play.say(news, gm_only=new.secret)
    else:
        changes.log_counter(play, None, BoundCounter(new, {}), news)


@action("Update sheets from packs", group="Corrections", who="gm", rule=RULE, icon="refresh-cw", minor=True)
def follow_content(form: KitForm) -> None:
    """Give characters the latest versions of their traits, moves and counters, after you change a pack."""
    # Copies the library's current rules onto the chosen sheets. Their other fields are left as they are.
    if not (here := form.world.characters):
        form.refuse("There is nobody here.")
    chosen = form.picks("characters", "Characters", here, least=1, default=form.world.heroes())
    play = form.save("Update sheets")
    log_updated_sheets(play, [one for one in chosen if update_sheet(play, one, None)])
