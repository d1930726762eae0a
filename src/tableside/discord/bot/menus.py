"""The cards that show a scene, a sheet, the lines and veils or the story so far, each with what can be done there.

They need no stored state.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from discord import ui

from tableside.discord.bot import controls
from tableside.discord.bot.controls import Item, button
from tableside.discord.wording import key_for
from tableside.engine.log import ANSWER
from tableside.engine.sheets import Element, Grid, Listing, Offer, Part, ZoneMap, offer
from tableside.engine.text import fold, listed, told_apart
from tableside.render.markdown import to_html_unrolled
from tableside.render.markup import DISCORD
from tableside.render.posts import post_text
from tableside.render.sheets import facts_in
from tableside.render.story import split_into_posts
from tableside.tables import SeatReader, View

_CARD = replace(DISCORD, limit=3_800)

PAGE_ONLY = frozenset(
    {
        *("add_pack", "restore_pack", "remove_pack", "save_to_pack", "set_up_game", "write_entry", "remove_entry"),
        *("rename_stats", "add_random_table", "hide_built_ins", "open_import", "remove_import", "import_character"),
        *("replace_link", "replace_links", "replace_invitation", "spectators", "webhook", "delete_table"),
        *("push_subscribe", "push_unsubscribe"),
        *("scene_images", "show_on_screen", "describe_image", "delete_image"),
    }
)
"""The actions that need the page: the workshop, imports, pictures, and whatever makes or shows a link."""

REROLL = offer("Reroll", "reroll")

LINES, CATCH_UP = "lines", "catch_up"
# The story's lines send people to these, by the names that they have on the page.
_READINGS = {LINES: "Lines and veils", CATCH_UP: "Catch up"}


class Menu(NamedTuple):
    """Some escaped text, the forms that can be opened from it, and the labels of the menus that it leads to."""

    text: str
    offers: list[Offer]
    # They are keyed by subject.
    links: Mapping[str, str] = {}


def menu_of(reader: SeatReader, subject: str) -> Menu:
    """Return the menu for `LINES`, `CATCH_UP` or a character's id, or for the reader's scene if `subject` is empty."""
    if subject == LINES:
        return _lines_and_veils(reader.overview())
    if subject == CATCH_UP:
        story = post_text(to_html_unrolled(reader.catch_up().story_so_far), DISCORD)
        return Menu(f"### Story so far\n{story or 'The GM has not written it yet.'}", [])
    if not subject:
        view = reader.overview(with_actions=True)
        return Menu(_scene_text(view), offers_in(view))
    if (sheet := reader.sheet(subject)) is None:
        return Menu("That character is no longer here.", [])
    heading = [
        f"### {DISCORD.escape(sheet.name)}",
        DISCORD.escape(sheet.subtitle),
        DISCORD.escape(", ".join(sheet.tags)),
    ]
    text = "\n".join(filter(None, [*heading, *_facts(sheet.parts or sheet.public)]))
    return Menu(text, _distinct([*sheet.offers, *_offers_on(sheet.parts), *sheet.more]))


def _lines_and_veils(view: View) -> Menu:
    """Return the menu that lists the subjects which the table avoids."""
    headings = {"line": "Lines never come into the story", "veil": "Veils can happen, but only off screen"}
    lines = [f"### {_READINGS[LINES]}"]
    for kind, heading in headings.items():
        subjects = [f"- {DISCORD.escape(one.subject)}" for one in view.lines_and_veils if one.kind == kind]
        lines += [f"__{heading}__", *(subjects or ["There are none yet."])]
    return Menu("\n".join(lines), [offer("Add a line or a veil", "avoid_subject")])


def offers_in(view: View) -> list[Offer]:
    """Return all that a seat can do in its scene, with the likeliest first. The view must have its actions."""
    questions = [offer(f"Answer: {one.title}", ANSWER, question=one.id) for one in view.questions]
    available = [one for one in view.actions if not one.why_not and (one.searchable or one.id == "post")]
    actions = [offer("Post or whisper" if one.id == "post" else one.name, one.id) for one in available]
    shortcuts = (shortcut for one in available for shortcut in one.shortcuts)
    undo = [view.undo] if view.undo else []
    likely = [*questions, *([REROLL] if view.own_rerolls else []), *view.suggestions, *undo]
    taken = {one.label for one in likely}
    others = (one for one in (*shortcuts, *actions, *_offers_on(view.panels)) if one.label not in taken)
    return _distinct([*likely, *others])


def matching(view: View, typed: str) -> list[Offer]:
    """Return the offers of a view that have every typed word in their label, or else in their action's keywords."""
    words, keywords = fold(typed).split(), {one.id: f"{one.name} {one.keywords}" for one in view.actions}

    def has_words(text: str) -> bool:
        return all(word in fold(text) for word in words)

    found = [one for one in offers_in(view) if has_words(f"{one.label} {keywords.get(one.action, '')}")]
    return sorted(found, key=lambda one: (fold(one.label) != fold(typed), not has_words(one.label)))


def _offers_on(parts: Sequence[Part]) -> Iterator[Offer]:
    """Yield the buttons on some parts and inside them, each labelled with the name of its part."""
    for part in (inner for one in parts for inner in one.walk()):
        name = getattr(part, "label", "")
        yield from (
            Offer(one.label if name in one.label else f"{name}: {one.label}", one.action, one.args)
            for one in part.offers
        )


def _distinct(offers: Iterable[Offer]) -> list[Offer]:
    """Return the offers that differ, with a number on each whose label repeats another's."""
    found: dict[str, Offer] = {}
    for one in offers:
        found.setdefault(offer_key(one), one)
    labels = told_apart([one.label for one in found.values()])
    return [Offer(label, one.action, one.args) for label, one in zip(labels, found.values(), strict=True)]


def offer_key(one: Offer) -> str:
    """Return a short key for an offer's action and arguments. Its label does not count."""
    return key_for(one.action, sorted(one.args.items()))


def _facts(parts: Sequence[Element]) -> Iterator[str]:
    """Yield a line for each thing in some parts of a sheet or a panel."""
    for part in parts:
        facts = list(facts_in([part]))
        if isinstance(part, Listing) and part.label and part.rows:
            yield f"__{DISCORD.escape(part.label)}__"
            facts = list(facts_in([Listing("", part.rows)]))
        elif isinstance(part, Grid):
            facts = [(cell.label, cell.value) for row in part.cells for cell in row]
        elif isinstance(part, ZoneMap):
            facts = [(place.label, listed(one.label for one in place.occupants)) for place in part.places]
        for label, value in facts:
            yield (
                f"**{DISCORD.escape(label)}** {DISCORD.escape_in_runs(value)}"
                if label
                else DISCORD.escape_in_runs(value)
            )


def _scene_text(view: View) -> str:
    """Describe a scene: its title, who is in it, its panels, and whom the table is waiting on."""
    lines = [f"### {DISCORD.escape(view.scene.title or view.name)}", DISCORD.escape_in_runs(view.scene.text)]
    for sheet in view.sheets:
        if not sheet.absent:
            facts = [*sheet.tags, *(f"{label} {value}" for label, value in facts_in(sheet.vitals or sheet.brief))]
            lines.append(f"- **{DISCORD.escape(sheet.name)}** {DISCORD.escape(', '.join(facts))}")
    for panel in view.panels:
        if facts := list(_facts(panel.parts)):
            lines += [f"__{DISCORD.escape(panel.label)}__", *facts]
    lines += (f"⏳ {DISCORD.escape(wait.title)}" for wait in view.waiting)
    return "\n".join(filter(None, lines))


def card(table_id: str, subject: str, menu: Menu, text_page: int = 0, offers_page: int = 0) -> Item:
    """Return the card for a menu, with one page of its text and one page of its offers and links.

    A scene's card also has buttons for the lines and veils and the story so far.
    """
    pages = split_into_posts(menu.text, _CARD)
    text_page = min(text_page, len(pages) - 1)
    items: list[Item] = [ui.TextDisplay(pages[text_page])]
    if labels := {offer_key(one): one.label for one in menu.offers} | dict(menu.links):
        options = controls.paged([controls.option(label, key) for key, label in labels.items()], offers_page)
        custom_id, hint = f"{table_id}:menu:{subject}:choose:{text_page}", "Do something…" if menu.offers else "Read…"
        items.append(ui.ActionRow(ui.Select(custom_id=custom_id, options=options, placeholder=hint)))
    turns = {"Back": text_page - 1, "Refresh": text_page, "Read on": text_page + 1}
    buttons = (
        button(label, f"{table_id}:menu:{subject}:turn:{to}") for label, to in turns.items() if 0 <= to < len(pages)
    )
    readings = (button(label, f"{table_id}:menu:{key}:turn:0") for key, label in _READINGS.items() if not subject)
    return ui.Container(*items, ui.ActionRow(*buttons, *readings))
