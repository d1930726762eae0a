"""The action that saves characters and gear from play into the table's own pack."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.audience import GM_ONLY
from tableside.engine.content import Content
from tableside.engine.library import Library
from tableside.engine.text import listed_briefly
from tableside.tables.commands.command import TableForm
from tableside.tables.packs.pack_actions import add_to_own_pack


def _kept_from_players(form: TableForm, entry: Content) -> Content:
    """Return a secret copy of an entry that was written in a private scene, and note that on the form.

    If its kind has no `secret` key, return it unchanged, with a warning if players will see it.
    """
    if "secret" in entry.__struct_fields__:
        form.note(f"“{entry.name}” was written in a private scene, so it is saved as secret.")
        return structs.replace(entry, secret=True)
    if not entry.is_secret:
        form.warn(f"“{entry.name}” was written in a private scene. Every player will see it on the rules page.")
    return entry


class _InPlay(NamedTuple):
    """Something in play, as a pack entry. In `stored`, any text from a private scene is still a reference to it."""

    entry: Content
    stored: Content
    scene: str


def _in_play(form: TableForm, library: Library) -> dict[str, _InPlay]:
    """Return everything in play in any scene as pack entries, by a label such as "Lantern (gear)".

    A character's entry names only things that are in `library`.
    """
    table, found = form.table, {}
    kinds = {kind: key.replace("_", " ") for key, kind in table.game.content.items()}
    world, context = table.state.world, table.context(form.seat)
    for scene in world.scene_ids():
        with world.in_scene(scene):
            entries = list(table.game.content_rules.entries_in_play(world, library))
        for stored, entry in zip(entries, context.reveal(entries), strict=True):
            found[f"{entry.name} ({kinds[type(entry)]})"] = _InPlay(entry, stored, scene)
    return found


def _once_saved(form: TableForm, saved: Iterable[_InPlay]) -> dict[str, _InPlay]:
    """Return what `_in_play` would if the library also had these things, so that characters' entries can name them.

    Pass those that are saved already too. If one was named in a private scene, the sheets still use a reference to it.
    """
    more = [one.stored for one in saved if not form.library.find(type(one.stored), one.stored.name)]
    return _in_play(form, form.library.with_entries(more))


def _warn_of_losses(form: TableForm, saved: _InPlay, whole: Content) -> None:
    """Warn of the gear and the counters that an entry leaves out. `whole` is the entry if everything were saved."""
    table, name = form.table, saved.entry.name
    if lost := [f"“{one}”" for one in _names_in(whole) if one not in _names_in(saved.entry)]:
        form.warn(f"{name} will be saved without {listed_briefly(lost)}, unless you tick that too.")
    world = table.state.world
    with world.in_scene(saved.scene):
        counters = table.context(form.seat).reveal(table.game.content_rules.counters_not_saved(world, saved.stored))
    if counters:
        form.warn(f"{name} will be saved without the current value of {listed_briefly(counters)}.")


def _names_in(entry: Content) -> list[str]:
    """Return the text in an entry's lists, which includes the names of its gear."""
    lists = (value for value in structs.astuple(entry) if isinstance(value, list))
    return list(dict.fromkeys(one for some in lists for one in some if isinstance(one, str)))


@action("Save into a pack", who="gm", minor=True)
def save_to_pack(form: TableForm) -> None:
    """Save characters and gear that you made during play, so that you can reuse them here or at another table."""
    # This offers whatever is in play in any scene but not in the library, and adds the chosen things to the table's own
    # pack. One with text from a private scene is saved as secret if it can be.
    table, library = form.table, form.library
    everything = _in_play(form, library)
    new = {label: one for label, one in everything.items() if not library.find(type(one.entry), one.entry.name)}
    if not new:
        form.refuse("There is nothing new to save. Every character and item in play is already in a pack.")
    labels = form.picks("things", "What to save", new, least=1)
    chosen = []
    if labels:
        saved = _once_saved(form, (one for label, one in everything.items() if label in labels or label not in new))
        whole = _once_saved(form, everything.values())
        for label in labels:
            _warn_of_losses(form, one := saved[label], whole[label].entry)
            chosen.append(one.entry if one.entry == one.stored else _kept_from_players(form, one.entry))
    form.button = "Save"
    command = form.done()
    add_to_own_pack(table, chosen)
    command.say(f"Saved into “{table.own_pack}”: {', '.join(entry.name for entry in chosen)}.", GM_ONLY)
