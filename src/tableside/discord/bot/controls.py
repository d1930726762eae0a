"""One field of a form as Discord components, and reading back what was done with them."""

from collections.abc import Callable, Sequence
from typing import Any

from discord import ButtonStyle, SelectOption, ui

from tableside.discord.bot.drafts import Draft
from tableside.discord.wording import cut, cut_label, key_for
from tableside.engine.fields import Choice, Field, Value
from tableside.render.markup import DISCORD
from tableside.render.story import utf16_length

MAX_OPTIONS = 25
MAX_OPTION_TEXT = 100
MAX_LABEL = 80
MAX_TYPED = 4_000
# A list that needs pages leaves room for the options that turn them.
PAGE_SIZE = MAX_OPTIONS - 3

# The values of the options that choose nothing.
EARLIER, LATER, TYPE = "earlier", "later", "type"

Item = ui.Item[Any]
CustomId = Callable[[str, str], str]
"""A function that returns the custom id for a verb and a key."""


def is_shown(field: Field) -> bool:
    """Whether a field is on the card. Fixed fields, pictures and files are not, and keep their values."""
    return field.kind not in ("fixed", "file") and field.look not in ("image", "portrait")


def is_typed(field: Field) -> bool:
    """Whether a field is filled in through a modal. Text that would not fit in one can be changed only on the page."""
    return field.kind in ("text", "prose") and utf16_length(str(field.value or "")) <= MAX_TYPED


def takes_many(field: Field) -> bool:
    """Whether several of a field's options can be selected at once."""
    return field.kind == "picks" and field.look != "tally"


def option(label: str, value: str, note: str = "", *, is_chosen: bool = False) -> SelectOption:
    """Return an option for a select. A label or a note that is too long loses its middle."""
    label, note = cut_label(label.strip() or "—", MAX_OPTION_TEXT), cut_label(note.strip(), MAX_OPTION_TEXT)
    return SelectOption(label=label, value=value, description=note or None, default=is_chosen)


def button(label: str, custom_id: str, style: ButtonStyle = ButtonStyle.secondary) -> ui.Button[Any]:
    """Return a Discord button. A label that is too long loses its middle."""
    return ui.Button(label=cut_label(label, MAX_LABEL), custom_id=custom_id, style=style)


def paged(options: Sequence[SelectOption], page: int) -> list[SelectOption]:
    """Return one page of some options, followed by those that lead to the other pages. There is room for one more."""
    if len(options) < MAX_OPTIONS:
        return list(options)
    last = (len(options) - 1) // PAGE_SIZE
    page = max(0, min(page, last))
    shown = list(options[page * PAGE_SIZE : (page + 1) * PAGE_SIZE])
    shown += [option("← Earlier choices", f"{EARLIER} {page - 1}")] if page else []
    return [*shown, option("More choices →", f"{LATER} {page + 1}")] if page < last else shown


def page_asked_for(values: Sequence[str]) -> int | None:
    """Return the page that one of the selected options leads to, or None if none does."""
    return next((int(value.split()[1]) for value in values if value.startswith((EARLIER, LATER))), None)


def control(field: Field, heading: str, draft: Draft, custom_id: CustomId, room: int) -> list[Item]:
    """Return the components for a field, under any `heading`. Their text takes at most `room` characters."""
    above = f"__{DISCORD.escape(cut(heading, room // 4))}__\n" if heading else ""
    key, text = key_for(field.name), ui.TextDisplay[Any](cut(above + _describe(field), room))
    if field.kind == "flag":
        verb, box = ("untick", "☑") if field.value else ("tick", "☐")
        return [ui.Section(text, accessory=button(f"{box} {'Yes' if field.value else 'No'}", custom_id(verb, key)))]
    if is_typed(field):
        return [ui.Section(text, accessory=button("Change" if field.value else "Write", custom_id(TYPE, key)))]
    options = _options(field, draft)
    if not options:
        return [text]
    is_many = takes_many(field)
    select = ui.Select[Any](
        custom_id=custom_id("choose", key),
        options=options,
        placeholder="Add or remove one…" if field.look == "tally" else "Choose…",
        min_values=0 if is_many else 1,
        max_values=len(options) if is_many else 1,
        required=not is_many,
    )
    return [text, ui.ActionRow(select)]


def _describe(field: Field) -> str:
    """Return a field's label, with whatever its control cannot show."""
    escape, chosen = DISCORD.escape, _chosen(field)
    lines = [f"**{escape(field.label)}**" if field.label else "**Choose**"]
    if field.kind in ("text", "prose"):
        lines.append("" if is_typed(field) else "-# This is too long for Discord. Change it on the table’s page.")
        lines.append(escape(str(field.value or "")))
    elif field.kind == "picks":
        lines.append(escape(", ".join(one.label for one in chosen)))
    elif field.kind == "pick" and chosen and (len(_allowed(field)) == 1 or len(field.choices) >= MAX_OPTIONS):
        lines[0] += f": {escape(chosen[0].label)}"
    notes = [one.note for one in chosen if field.kind == "pick"]
    notes += [field.help, *(f"{name}: {text}" for name, text in field.facts)]
    barred = ((one.label, one.why_not) for one in field.choices if one.why_not)
    notes += (why if why.startswith(label) else f"{label}: {why}" for label, why in barred)
    lines += (f"-# {escape(' '.join(note.split()))}" for note in notes if note.strip())
    return "\n".join(filter(None, lines))


def _allowed(field: Field) -> list[Choice]:
    """Return the choices that are not barred, with the rare ones last."""
    return sorted((one for one in field.choices if not one.why_not), key=lambda one: one.rare)


def _values(field: Field) -> list[str]:
    """Return a field's value as a list, which is empty if it has none."""
    return field.value if isinstance(field.value, list) else [] if field.value is None else [str(field.value)]


def _chosen(field: Field) -> list[Choice]:
    """Return the choices that a field's present value selects. A value that is not among them is skipped."""
    by_value = {one.value: one for one in field.choices}
    return [by_value[value] for value in _values(field) if value in by_value]


def _options(field: Field, draft: Draft) -> list[SelectOption]:
    """Return the options of a field's select, or none if there is nothing to choose."""
    if field.kind == "number":
        return _number_options(field)
    allowed, values = _allowed(field) if field.kind in ("pick", "picks") else [], _values(field)
    if field.look == "tally":
        options = [
            option(f"Remove {one.label}", _count_key(one, values, -1)) for one in field.choices if one.value in values
        ]
        options += (option(f"Add {one.label}", _count_key(one, values, 1), one.note) for one in allowed)
    elif field.kind == "pick" and len(allowed) == 1 and values == [allowed[0].value] and field.sought is None:
        return []
    else:
        options = [option(one.label, key_for(one.value), one.note, is_chosen=one.value in values) for one in allowed]
    shown = paged(options, draft.pages.get(field.name, 0))
    return shown if field.sought is None else [option("Search…", TYPE, f"{field.matches:,} to choose from"), *shown]


def _count_key(choice: Choice, values: list[str], change: int) -> str:
    """Return the value of the option that changes a choice's count. It holds the new count, so a repeat is harmless."""
    return f"{key_for(choice.value)} {values.count(choice.value) + change}"


def _number_options(field: Field) -> list[SelectOption]:
    """Return a number's suggestions or else the numbers nearest its value, with a way to type any that is left out."""
    least, most = field.least or 0, field.most or 0
    value = field.value if isinstance(field.value, int) else least
    labels = {int(one.value): one.label for one in field.choices if least <= int(one.value) <= most}
    near = range(max(least, value - MAX_OPTIONS), min(most, value + MAX_OPTIONS) + 1)
    numbers = {*labels, value} if labels and (field.swaps or most - least >= MAX_OPTIONS) else {*near, value}
    nearest = sorted(sorted(numbers, key=lambda number: abs(number - value))[: MAX_OPTIONS - 1])
    options = [option(labels.get(one, str(one)), str(one), is_chosen=one == field.value) for one in nearest]
    return options if field.swaps or len(nearest) > most - least else [*options, option("Type a number…", TYPE)]


def value_after(field: Field, draft: Draft, selected: Sequence[str]) -> Value:
    """Return a field's value once these options are selected. A choice that has gone meanwhile is ignored."""
    if field.kind == "number":
        return int(selected[0])
    by_key, values = {key_for(one.value): one.value for one in field.choices}, _values(field)
    if field.kind == "pick":
        return next((by_key[key] for key in selected if key in by_key), field.value)
    if field.look == "tally":
        key, _, count = selected[0].partition(" ")
        if key not in by_key:
            return values
        return [one for one in values if one != by_key[key]] + [by_key[key]] * int(count)
    # Choices on the other pages of a long list stay as they are.
    unticked = {by_key.get(one.value) for one in _options(field, draft) if one.value not in selected}
    ticked = (by_key[key] for key in selected if key in by_key)
    return list(dict.fromkeys([*(one for one in values if one not in unticked), *ticked]))
