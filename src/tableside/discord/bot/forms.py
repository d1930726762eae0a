"""Any form as a private card of Discord components, and what each press on that card does to its draft.

These functions read no table and call no Discord.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, islice
from typing import Any

from discord import ButtonStyle, TextStyle, ui

from tableside.discord.bot import controls
from tableside.discord.bot.controls import MAX_TYPED, TYPE, CustomId, Item, button
from tableside.discord.bot.drafts import Draft
from tableside.discord.wording import cut, key_for
from tableside.engine.actions import Preview
from tableside.engine.fields import SEARCH, Field
from tableside.engine.text import listed, sentence
from tableside.render.markup import DISCORD
from tableside.render.odds import percent
from tableside.tables import FOR_READERS, Answer

# A card holds 40 components and 4,000 characters. These shares of them add up to that.
FIELDS_ON_A_STEP = 7
HEADING_ROOM, FIELDS_ROOM, SUMMARY_ROOM = 400, 2_200, 1_400
MAX_MODAL_FIELDS = 5
MAX_MODAL_LABEL = 45

SEND = "send"


def card(table_id: str, form: Preview, draft: Draft, answers: Sequence[Answer] = (), notice: str = "") -> Item:
    """Return the card for the draft's present step of a form, and record in the draft what its buttons send.

    `answers` are those of a question that is a simple choice, which each get a button. `notice` is shown as a problem.
    """
    custom_id: CustomId = partial(_custom_id, table_id, draft)
    steps, is_one_tap = _steps(form), bool(answers)
    draft.step = max(0, min(draft.step, len(steps) - 1))
    draft.sends = {SEND: draft.args_for(form)}
    fields = steps[draft.step]
    # The steps that are not folded away come first. The others are only for those who want more options.
    needed = sum(not (step and step[0].folded) for step in steps)
    where = f" ({draft.step + 1} of {needed})" if draft.step < needed > 1 and not is_one_tap else ""
    title = f"### {DISCORD.escape(form.title)}{where}"
    heading = [title, DISCORD.escape(fields[0].page if fields else ""), "" if draft.step else DISCORD.escape(form.help)]
    items: list[Item] = [ui.TextDisplay(cut("\n".join(filter(None, heading)), HEADING_ROOM))]
    if is_one_tap:
        items += (_answer(one, draft, custom_id, FIELDS_ROOM // len(answers)) for one in answers)
    else:
        items += _controls(fields, draft, custom_id)
    is_midway = draft.step + 1 < needed
    remarks = _summary(form, notice, fields, is_one_tap=is_one_tap, is_midway=is_midway)
    if summary := "\n".join(filter(None, [_problem(notice), *remarks])):
        items.append(ui.TextDisplay(cut(summary, SUMMARY_ROOM)))
    if form.offers:
        others = [controls.option(one.label, key_for(one)) for one in form.offers[: controls.MAX_OPTIONS]]
        items.append(
            ui.ActionRow(ui.Select(custom_id=custom_id("open", ""), options=others, placeholder="Or instead…"))
        )
    if not is_one_tap:
        items.append(ui.ActionRow(*_buttons(form, steps, draft.step, custom_id, is_midway=is_midway)))
    elif sum(map(len, steps)) > 1:
        items.append(ui.ActionRow(button("More options", custom_id("step", "0"))))
    return ui.Container(*items)


def _controls(fields: list[Field], draft: Draft, custom_id: CustomId) -> Iterator[Item]:
    """Yield the components for a step's fields. The first field of each section has the section's title."""
    for section, group in groupby(fields, lambda field: field.section):
        for at, field in enumerate(group):
            heading = "" if at or section in (field.page, field.label) else section
            yield from controls.control(field, heading, draft, custom_id, FIELDS_ROOM // len(fields))


def _buttons(form: Preview, steps: list[list[Field]], at: int, custom_id: CustomId, *, is_midway: bool) -> list[Item]:
    """Return the buttons that send a form and that lead to the neighbouring steps, with the likeliest first."""
    back = [button("Back", custom_id("step", str(at - 1)))] if at else []
    onward, send = custom_id("step", str(at + 1)), custom_id(SEND, SEND)
    if is_midway:
        return [button("Next", onward, ButtonStyle.primary), *back, button(form.button, send)]
    more = [button("More options", onward)] if at + 1 < len(steps) else []
    return [button(form.button, send, ButtonStyle.primary), *back, *more]


def _custom_id(table_id: str, draft: Draft, verb: str, key: str) -> str:
    """Return the custom id of a component on a draft's card, in the form that `Press.of` reads."""
    return f"{table_id}:form:{draft.id}:{verb}:{key}"


def _steps(form: Preview) -> list[list[Field]]:
    """Split the fields that a card can show into steps that each fit one. Those that the page folds away come last.

    If every field is folded, or there is none, the first step is empty.
    """
    fields = [field for field in form.fields if controls.is_shown(field)]
    steps: list[list[Field]] = []
    in_order = sorted(fields, key=lambda field: field.folded)
    for _, group in groupby(in_order, lambda field: (field.folded, "" if field.folded else field.page)):
        alike = list(group)
        steps += (alike[at : at + FIELDS_ON_A_STEP] for at in range(0, len(alike), FIELDS_ON_A_STEP))
    return [[], *steps] if not steps or steps[0][0].folded else steps


def _problem(message: str) -> str:
    """Return a message as an escaped warning line in bold, or "" if it is empty."""
    return f"⚠️ **{DISCORD.escape(message)}**" if message else ""


def _terms(form: Preview) -> list[str]:
    """Return the lines that say what sending a form costs, risks and does."""
    chances = (f"{one.name} {'' if one.exactly else 'about '}{percent(one.chance)}" for one in form.odds if one.chance)
    odds = " · ".join(chances)
    lines = [f"**Odds:** {DISCORD.escape(odds)}" if odds else ""]
    # A builder's "costs" are its running totals, such as "Avoid 8".
    label = "" if any(field.page for field in form.fields) else "**Cost:** "
    # Some have a label of their own, as "Hope: working with Pim" does.
    lines += (("" if ": " in cost else label) + DISCORD.escape(cost) for cost in form.cost)
    lines += (f"**Warning:** {DISCORD.escape(warning)}" for warning in form.warnings)
    return list(filter(None, [*lines, DISCORD.escape(form.outcome)]))


def _summary(form: Preview, notice: str, fields: list[Field], *, is_one_tap: bool, is_midway: bool) -> list[str]:
    """Return the lines under a step's fields, with the most important first, since the last ones may be cut.

    Until the last step, they do not ask for what is missing from the other steps.
    """
    readers = "Only the GM will see this." if form.secret else "This is private." if form.private else ""
    lines = [readers, f"In “{DISCORD.escape(form.where)}”" if form.where else ""]
    if not is_one_tap:
        lines += _terms(form)
        names = {field.name for field in fields}
        due = (one for one in form.problems if not (is_midway and one.missing) or one.field in names)
        others = (one for one in due if one.message != notice)
        lines += (DISCORD.escape(one.message) if one.missing else _problem(one.message) for one in others)
    lines += (DISCORD.escape(note) for note in form.notes)
    page = fields[0].page if fields else ""
    has_portrait = any(field.look == "portrait" and field.page == page for field in form.fields)
    return [*lines, "-# A portrait can be uploaded only on the table’s page." if has_portrait else ""]


def _answer(answer: Answer, draft: Draft, custom_id: CustomId, room: int) -> Item:
    """Return one answer with its button. That sends it at once, unless it needs more or its terms do not fit.

    What the button would send is recorded in `draft.sends`.
    """
    label, key = answer.choice.label or "—", key_for(answer.choice.value)
    text = "\n".join(
        filter(None, [f"**{DISCORD.escape(label)}**", DISCORD.escape(answer.choice.note), *_terms(answer.form)])
    )
    is_whole = answer.is_whole and cut(text, room) == text
    if is_whole:
        draft.sends[key] = draft.args_for(answer.form)
    press = button(
        label if is_whole else f"{label}…", custom_id(SEND if is_whole else "answer", key), ButtonStyle.primary
    )
    return ui.Section(ui.TextDisplay(cut(text, room)), accessory=press)


def _field(form: Preview, key: str) -> Field | None:
    """Return the shown field whose name has this key, or None."""
    return next((field for field in form.fields if key_for(field.name) == key and controls.is_shown(field)), None)


def modal(table_id: str, form: Preview, draft: Draft, key: str) -> ui.Modal | None:
    """Return the modal in which a field is typed or searched, or None if the form has lost that field.

    For text, it also has the text fields that come next on the same step.
    """
    if (field := _field(form, key)) is None:
        return None
    step = next(step for step in _steps(form) if field in step)
    fields = filter(controls.is_typed, step[step.index(field) :]) if controls.is_typed(field) else [field]
    box = ui.Modal(title=cut(form.title, MAX_MODAL_LABEL), custom_id=_custom_id(table_id, draft, "typed", key))
    for one in islice(fields, MAX_MODAL_FIELDS):
        box.add_item(_text_box(one))
    return box


def _text_box(field: Field) -> ui.Label[Any]:
    """Return a modal's box for a field. For a list of choices, the box takes the words to search for."""
    is_search = field.kind in ("pick", "picks")
    examples = listed([one.label for one in field.choices[:5]], "or") if field.kind == "text" else ""
    hint = (
        f"From {field.least} to {field.most}."
        if field.kind == "number"
        else examples and sentence(f"Such as {examples}")
    )
    value = field.sought if is_search else field.value
    typed = ui.TextInput[Any](
        custom_id=key_for(field.name),
        style=TextStyle.paragraph if field.kind == "prose" else TextStyle.short,
        default=None if value in (None, "") else str(value),
        required=False,
        max_length=MAX_TYPED,
    )
    label = f"Search in: {field.label}" if is_search else field.label or "Text"
    description = cut(field.help or hint, controls.MAX_OPTION_TEXT) or None
    return ui.Label(text=cut(label, MAX_MODAL_LABEL), description=description, component=typed)


def needs_modal(verb: str, selected: Sequence[str]) -> bool:
    """Whether a press asks to type something, by its button or by an option such as “Search…”."""
    return verb == TYPE or TYPE in selected


def press(form: Preview, draft: Draft, verb: str, key: str, selected: Sequence[str], typed: Mapping[str, str]) -> None:
    """Change a draft as a press on its card asks. `typed` holds a modal's texts, by key. A repeat changes no more."""
    if verb == "step":
        draft.step, draft.shows_fields = int(key), True
    elif verb == "answer":
        if field := next((one for one in form.fields if one.kind == "pick"), None):
            draft.change(form, field, controls.value_after(field, draft, [key]))
    elif verb == "typed":
        for field, text in ((_field(form, one), text) for one, text in typed.items()):
            if field and field.kind in ("pick", "picks"):
                draft.chosen[SEARCH.format(field.name)], draft.pages[field.name] = text, 0
            elif field and text != str("" if field.value is None else field.value):
                draft.change(form, field, text)
    elif field := _field(form, key):
        _press_on_field(form, draft, field, verb, selected)


def _press_on_field(form: Preview, draft: Draft, field: Field, verb: str, selected: Sequence[str]) -> None:
    """Change a draft for a press on one field's tick or select, which may also turn the page of its choices."""
    page = controls.page_asked_for(selected)
    if verb in ("tick", "untick"):
        draft.change(form, field, verb == "tick")
        if (field.name, verb) == ("secret", "untick"):
            # Whoever unticks "Secret" has agreed to the wider audience.
            draft.chosen.pop(FOR_READERS, None)
    elif controls.takes_many(field) or not (page is not None or needs_modal(verb, selected)):
        draft.change(form, field, controls.value_after(field, draft, selected))
    if page is not None:
        draft.pages[field.name] = page


def go_to_field(form: Preview, draft: Draft, name: str | None) -> None:
    """Move a draft to the step that has the field `name`, and have its card show fields. If none has, do nothing."""
    for at, step in enumerate(_steps(form)):
        if any(field.name == name for field in step):
            draft.step, draft.shows_fields = at, True
