"""Making, naming and ending the named copies on a sheet, by hand or through an effect."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.editing import wants_removal
from tableside.engine.endings import why_harm_pending
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import fold
from tableside.kit.homebrew import changes
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.named_copies import Kind, NamedCopy
from tableside.kit.homebrew.named_types import MOST_COPIES, copy_id_in, is_many, kind_named, plain_name
from tableside.kit.homebrew.renaming import rename_marks, rename_uses
from tableside.kit.homebrew.trait_types import Trait
from tableside.kit.world import AnyKitWorld

RULE = "Traits and counters"


def all_kinds(library: Library) -> list[Kind]:
    """Return the library's traits and counters that have `many`, except clocks."""
    entries: list[Kind] = [*library.all(OwnCounter), *library.all(Trait)]
    return [one for one in entries if is_many(one)]


def _why_no_room(character: KitCharacter) -> str | None:
    """Return a message if a character already has as many named copies as a sheet can hold, or else None."""
    is_full = len(character.named) >= MOST_COPIES
    return f"{character.name} already has {MOST_COPIES} named things, which is the limit." if is_full else None


def _described(copy: NamedCopy) -> str:
    """Return a copy's title, followed by its rank if it has one."""
    return f"{copy.title}, ranked {copy.rank}" if copy.rank else copy.title


def _unused(name: str, taken: Iterable[str]) -> str:
    """Return a name, with a number after it if it is among the `taken` ones."""
    folded = set(map(fold, taken))
    names = (name if number == 1 else f"{name[:95]} {number}" for number in count(1))
    return next(one for one in names if fold(one) not in folded)


def _read_name_and_rank(form: Form[Any], character: KitCharacter, copy: NamedCopy, start: str) -> tuple[str, str]:
    """Ask for a copy's name, starting with the text `start`, and for its rank if its kind has ranks. Return both.

    A name that another of the character's copies has gets a number after it. The copy is not changed.
    """
    typed, kind = form.text("name", "Name", start), copy.kind
    name = _unused(typed, (form.context.reveal(one.name) for one in character.named if one is not copy))
    if typed == start:
        name = start
    elif name != typed:
        form.typed.append(name)
        form.note(f"{character.name} already has something with that name, so this one will be “{name}”.")
    return name, form.pick("rank", "Rank", kind.ranks, default=copy.rank) if kind.ranks else ""


def _move_keys(values: dict[str, Any], new_keys: dict[str, str]) -> None:
    """Move some values to new keys, in place. Whatever an earlier copy left under those keys is dropped."""
    moved = {new: values.pop(old) for old, new in new_keys.items() if old in values}
    for new in new_keys.values():
        values.pop(new, None)
    values.update(moved)


def _rename(play: Play[Any], character: KitCharacter, copy: NamedCopy, name: str, rank: str) -> None:
    """Change a copy's name and rank, without giving back any limited uses to its holder or to a borrower.

    Its holder's standing orders and offers of help for it are kept.
    """
    old = structs.replace(copy)
    before, copy.name, copy.rank = old.title, name, rank
    if copy.trait:
        offers, boxes = {one.offer for one in copy.trait.events}, {one.when for one in copy.trait.bonuses}
        _move_keys(character.reaction_orders, {old.label(text): copy.label(text) for text in offers})
        _move_keys(character.help_offered, {old.label(text): copy.label(text) for text in boxes})
    rename_uses(character, before, copy.title)
    rename_marks(play.context.state, before, copy.title, character.id)
    for borrower in play.world.everyone() if copy.is_lent else ():
        rename_uses(borrower, f"{character.id} {before}", f"{character.id} {copy.title}")


def end_copy(play: Play[Any], character: KitCharacter, copy: NamedCopy) -> None:
    """Take a copy off a sheet, and log it."""
    character.named = [one for one in character.named if one is not copy]
    play.note(character, f"{character.name} no longer has {copy.title}.")


@action("Add a vow, an Aspect or the like", group="Characters", rule=RULE, icon="plus", minor=True)
def add_named(form: Form[AnyKitWorld]) -> None:
    """Name something new for a sheet, such as a vow, an Aspect, a bond or an injury."""

    def kinds(character: KitCharacter) -> list[Kind]:
        others = form.library.once(all_kinds) if form.seat.gm else []
        return list({one.name: one for one in [*others, *character.granted_kinds()]}.values())

    having = [one for one in form.world.characters if kinds(one)]
    character = form.actor(having, none="Your sheet has nothing for you to name.")
    kind = form.pick("kind", "What to add", kinds(character), note=lambda one: one.text)
    form.title = f"Add: {kind.name}"
    add_by_hand(form, character, kind)


def add_by_hand(form: Form[Any], character: KitCharacter, kind: Kind) -> None:
    """Ask for a new copy's name and rank, end the form, put the copy on the character's sheet, and log it.

    Refuses if the sheet is full. A player is also refused if the character lacks what the kind requires, or has harm
    pending.
    """
    copy = NamedCopy.of(kind, "")
    copy.name, copy.rank = _read_name_and_rank(form, character, copy, "")
    if reason := _why_no_room(character):
        form.refuse(reason, rule="Limits")
    if isinstance(kind, Trait) and (reason := changes.why_not_gained(character, kind)):
        if not form.seat.gm:
            form.refuse(reason)
        form.warn(reason)
    if not form.seat.gm and (reason := why_harm_pending(form, character)):
        form.refuse(reason)
    form.button = "Add"
    play = form.done()
    copy.id = play.world.new_id("n")
    character.named.append(copy)
    play.note(character, f"{character.name} gains {_described(copy)}.")


@action("Rename or remove a vow, an Aspect or the like", group="Corrections", rule=RULE, icon="pencil", minor=True)
def edit_named(form: Form[AnyKitWorld]) -> None:
    """Change the name or the rank of something that was named in play, or take it off the sheet."""
    having = [one for one in form.world.characters if one.named]
    character = form.actor(having, none="Your sheet has nothing that was named in play.")
    copy = form.pick("copy", "Which one", character.named, note=lambda one: one.kind.name)
    form.title = f"Edit: {copy.kind.name}"
    if not form.seat.gm and (reason := why_harm_pending(form, character)):
        form.refuse(reason)
    if wants_removal(form):
        form.ignore_args("name", "rank")
        end_copy(form.done(), character, copy)
        return
    before, (name, rank) = _described(copy), _read_name_and_rank(form, character, copy, copy.name)
    play = form.save()
    if (name, rank) != (copy.name, copy.rank):
        _rename(play, character, copy, name, rank)
        play.note(character, f"{character.name}’s {before} is now {_described(copy)}.")


def who_decides(world: AnyKitWorld, owner: KitCharacter, giver: str) -> list[str]:
    """Return the id of the one character to ask about a copy, in a list.

    That is its owner, unless the owner is an NPC whose numbers are shown and the `giver` of the effect is still here.
    """
    other = world.find(giver)
    return [other.id if other and not owner.hero and owner.visibility == "shown" else owner.id]


def start_question(play: Play[Any], owner: KitCharacter, title: str, step: Step[Any]) -> None:
    """Ask about a copy in an action of its own, which holds nobody up. It is secret if the owner's numbers are."""
    play.start(title, [step], same_card=owner.visibility == "shown")
    play.context.state.open[-1].secret |= owner.visibility != "shown"


class NameCopy(Step[Any], tag="own.name_copy"):
    """Asks for the name and the rank of a copy that an effect has made."""

    character: str
    copy: str
    giver: str
    """The id of the character whose move or trait made it, or ""."""

    def ask(self, world: Any) -> Ask | None:
        """Ask for the name, unless the copy is gone. A deadline leaves it with the name that it has."""
        owner = world.character(self.character)
        if (copy := owner.named_copy(self.copy)) is None:
            return None
        title = f"Name {owner.name}’s new {copy.kind.name}"
        return Ask(title=title, who=who_decides(world, owner, self.giver), default={"name": copy.name})

    def answer(self, form: Form[Any]) -> Steps:
        """Read the name and the rank, and give them to the copy."""
        owner = form.world.character(self.character)
        copy = owner.named_copy(self.copy)
        name, rank = _read_name_and_rank(form, owner, copy, "")
        form.will(f"{owner.name}’s new {copy.kind.name} gets this name")
        form.button = "Name it"
        play = form.done()
        _rename(play, owner, copy, name, rank)
        play.note(owner, f"{owner.name} has {_described(copy)}.")
        return []


def _give_copy(play: Play[Any], owner: KitCharacter, kind: Kind, giver: str) -> NamedCopy | None:
    """Put a new copy on a sheet under its kind's name, start a question about what to call it, and return it.

    If the owner cannot have it, log why and return None.
    """
    if reason := _why_no_room(owner) or (isinstance(kind, Trait) and changes.why_not_gained(owner, kind)):
        play.note(owner, reason)
        return None
    if isinstance(kind, Trait) and changes.has_moved_on(play, owner, kind.until):
        play.note(owner, f"The time for a new {kind.name} is over, so {owner.name} does not gain one.")
        return None
    name = _unused(kind.name, (one.name for one in owner.named))
    owner.named.append(copy := NamedCopy.of(kind, name, id=play.world.new_id("n")))
    play.note(owner, f"{owner.name} gains a new {kind.name}.")
    start_question(play, owner, kind.name, NameCopy(owner.id, copy.id, giver))
    return copy


def copies_called(character: KitCharacter, name: str) -> list[NamedCopy]:
    """Return the copies that a plain name could mean, as their kind or their counter.

    There are none if the character has an ordinary counter of that name.
    """
    copies = [one for one in character.named if one.answers_to(name)]
    return [] if copies and any(fold(one.name) == fold(name) for one in character.written_counters()) else copies


def is_for_a_copy(library: Library, character: KitCharacter, name: str) -> bool:
    """Whether a name in a character's rules means one of their named copies, even if they have none yet."""
    if copies_called(character, name):
        return True
    is_ordinary = (fold(one.name) == fold(name) for one in character.written_counters())
    return kind_named(library, name) is not None and not any(is_ordinary)


def apply_to_copies(
    play: Play[Any], owner: KitCharacter, effects: Effects, giver: str
) -> tuple[Effects, list[Effects]]:
    """Make the copies that some effects give, and work out which copy each change and each `take` means.

    Return the effects that can be applied now, and those that need someone to say which copy, in one group for each
    question. A change goes to a copy that has just been given, or else to the only one. If there is no such copy, that
    is logged and the change is dropped. Each new copy starts a question about its name.
    """
    library = play.library
    if not library.once(all_kinds) and not owner.named:
        return effects, []
    unclear: dict[tuple[str, ...], Effects] = {}
    old = {name: copies_called(owner, name) for name in effects.take}
    kinds = {name: one for name in effects.give if is_many(one := library.lookup(("traits", "counters"), name))}
    change, about = effects.change, effects.about
    for kind in kinds.values():
        assert isinstance(kind, Trait | OwnCounter)
        if copy := _give_copy(play, owner, kind, giver):
            change, about = copy.keyed(change), [*about, copy.id]
        else:
            change = {name: by for name, by in change.items() if not NamedCopy.of(kind, "").answers_to(name)}
    now = Effects()
    parts = [
        *((name, copies_called(owner, name), Effects(change={name: by})) for name, by in change.items()),
        *((name, old[name], Effects(take=[name])) for name in effects.take),
    ]
    for name, copies, part in parts:
        if (id := copy_id_in(name)) and not (owner.named_copy(id) or play.world.holder_of_copy(id)):
            play.note(owner, f"{owner.name} no longer has that {plain_name(name)}.")
        elif id or not is_for_a_copy(library, owner, name):
            now = _together(now, part)
        elif len(copies) == 1:
            now = _together(now, copies[0].aimed(part))
        elif copies:
            ids = tuple(one.id for one in copies)
            unclear[ids] = _together(unclear.get(ids, Effects()), part)
        else:
            play.note(owner, f"{owner.name} has no {name}.")
    give = [name for name in effects.give if name not in kinds]
    return structs.replace(effects, give=give, change=now.change, take=now.take, about=about), list(unclear.values())


def _together(one: Effects, other: Effects) -> Effects:
    """Return the changes and the `take` of two effects as one. Every other key is dropped."""
    return Effects(change=one.change | other.change, take=[*one.take, *other.take])


def take_trait_or_copy(play: Play[Any], character: KitCharacter, name: str) -> None:
    """End the copy that a reference points to, or else take away the named trait."""
    if not (id := copy_id_in(name)):
        changes.lose_trait(play, character, name)
    elif copy := (holder := play.world.holder_of_copy(id) or character).named_copy(id):
        end_copy(play, holder, copy)


def give_ids_to_copies(world: AnyKitWorld) -> None:
    """Give an id to each copy in this scene that has none, because it came with a new character."""
    for copy in (copy for character in world.characters for copy in character.named if not copy.id):
        copy.id = world.new_id("n")
