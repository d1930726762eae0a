"""The prose that a post or any action carries, with the dice that are written into it."""

from collections.abc import Sequence

from tableside import dice
from tableside.dice.tree import MAX_DICE
from tableside.engine import limits
from tableside.engine.audience import Audience
from tableside.engine.base_form import BaseForm
from tableside.engine.errors import Refusal
from tableside.engine.log import Line, Post
from tableside.engine.rolls import Mod, Outcome
from tableside.engine.runner import TABLE
from tableside.engine.text_edits import read_edit
from tableside.engine.world import Character
from tableside.render import checks, markdown
from tableside.render.bbcode import from_bbcode
from tableside.tables.commands.command import Command
from tableside.tables.notifications.mentions import mentioned_in
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep.links import links_in

WORDS = "Add your words"


def stats_of(table: TableDraft, character: Character | None) -> dict[str, int]:
    """Return the values of `@name` in a character's rolls. It is empty if there is no character."""
    if character is None:
        return {}
    with table.state.world.in_scene(table.state.world.scene_of(character)):
        return table.game.stats(table.context(TABLE), character)


def read_words(form: BaseForm, name: str, label: str, *, required: bool, default: str = "") -> str:
    """Ask for Markdown that anyone may see, check its privacy markup and its inline rolls, and return it.

    Pasted BBCode is converted. Whatever the checks find is added to the form as a problem.
    """
    text = read_markdown(form, name, label, required=required, default=default)
    check_public(form, name, text)
    check_brackets(form, name, text)
    return text


def read_markdown(form: BaseForm, name: str, label: str, *, required: bool, default: str = "") -> str:
    """Ask for Markdown, and return it with any pasted BBCode converted."""
    text = form.text(name, label, default, required=required, most=limits.POST, kind="prose")
    form.layout.look("markdown")
    return _converted(form, name, text, limits.POST)


def read_markdown_edit(
    form: BaseForm,
    name: str,
    label: str,
    now: str,
    *,
    base: str | None = None,
    required: bool = False,
    most: int = limits.POST,
) -> str:
    """Ask for changes to stored Markdown, as `read_edit` does. If there are any, its BBCode is converted."""
    text = read_edit(form, name, label, now, base=base, required=required, most=most)
    form.layout.look("markdown")
    return text if text == now else _converted(form, name, text, most)


def _converted(form: BaseForm, name: str, typed: str, most: int) -> str:
    """Return text with its BBCode converted, or as it was typed if that would leave it blank or too long.

    Making it longer than `most` also adds a problem to the field `name`.
    """
    text = from_bbcode(typed)
    if len(text) > max(most, len(typed)):
        too_long = f"With its BBCode converted, this is {len(text):,} characters long. The limit is {most:,}."
        form.problem(name, too_long, "Limits")
        return typed
    # Required text must not become empty.
    return text if text.strip() else typed


def check_public(form: BaseForm, name: str, text: str, instead: str = checks.IN_A_POST) -> None:
    """Add a problem if public text has another site's markup for private text. `instead` says what to do."""
    if fault := checks.why_not_public(text, instead):
        form.problem(name, fault)


def check_brackets(form: BaseForm, name: str, text: str, *, is_rolled: bool = True) -> None:
    """Add a problem to the form if the rolls and links in a text's double brackets are invalid or too many.

    Pass `is_rolled=False` for text whose dice are only shown, such as a page. It can then hold any number of rolls.
    """
    if fault := checks.fault_in_brackets(text, is_rolled=is_rolled):
        form.problem(name, fault)


def write_post(command: Command, text: str, field: str, to: Audience, speaker: Character | None) -> Post:
    """Put a post for the audience `to` on a command's entry, with its links, mentions and inline rolls, and return it.

    The dice are rolled now, and `speaker` supplies the stats for `@name` in them. A bad roll raises `Refusal` for the
    form field `field`. Nothing else in the text is checked, so check it while reading the form.
    """
    totals, thrown = [], 0
    for expression in markdown.inline_rolls(text):
        outcomes = roll_freely(command, expression, field, to, speaker)
        totals.append(", ".join(str(outcome.total) for outcome in outcomes))
        if (thrown := thrown + sum(len(outcome.dice) for outcome in outcomes)) > MAX_DICE:
            raise Refusal(f"A post can roll at most {MAX_DICE:,} dice.", field)
    names = mentioned_in(command.table, text, totals)
    html, links = markdown.to_html(text, totals, names), links_in(command.table, text, {}, command.entry.thread, totals)
    command.entry.post = Post(text=text, html=html, totals=totals, to=to, mentions=names, links=links)
    return command.entry.post


def roll_freely(
    command: Command,
    expression: str,
    field: str,
    to: Audience,
    roller: Character | None,
    faces: list[int] | None = None,
    mods: Sequence[Mod] = (),
) -> list[Outcome]:
    """Roll an expression that no rule acts on, add the rolls to a command's entry, and return their outcomes.

    `roller` supplies the stats for `@name`, `faces` are real dice that were typed in, and `mods` are added to each
    roll's total. Each roll takes the table's next roll number. Bad dice raise `Refusal` for the form field `field`.
    """
    try:
        stats = stats_of(command.table, roller) if "@" in expression else None
        result = dice.roll_faces(expression, faces, stats) if faces else dice.roll(expression, command.dice, stats)
    except dice.DiceError as error:
        raise Refusal(str(error), field) from None
    outcomes = []
    for rolled in result.rolls:
        command.table.meta.last_roll += 1
        label = rolled.comment or rolled.expression
        added = sum(mod.value for mod in mods)
        rolled.total += added
        if rolled.margin is not None:
            rolled.margin += added
        outcome = Outcome.of(rolled, command.table.meta.last_roll, label, typed=faces is not None)
        outcome.mods = list(mods)
        outcomes.append(outcome)
        command.entry.lines.append(Line(roll=outcome, to=to))
    return outcomes
