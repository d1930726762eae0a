"""The prose that a post or any action carries, with the dice that are written into it."""

from tableside import dice
from tableside.dice.tree import MAX_DICE, MAX_ROLLS
from tableside.engine import limits
from tableside.engine.errors import Refusal
from tableside.engine.fields import Fields
from tableside.engine.log import Audience, Line, Post
from tableside.engine.rolls import Outcome
from tableside.engine.runner import TABLE
from tableside.engine.world import Character
from tableside.render import markdown
from tableside.render.private_tags import private_tag
from tableside.tables.commands import Command
from tableside.tables.notices.mentions import mentioned_in
from tableside.tables.transaction import Table

WORDS = "Add your words"


def stats_of(table: Table, character: Character | None) -> dict[str, int]:
    """The numbers that `@name` stands for in a character's rolls. With no character, there are none."""
    if character is None:
        return {}
    with table.state.world.in_scene(table.state.world.scene_of(character)):
        return table.game.stats(table.sitting(TABLE), character)


def read_words(form: Fields, name: str, label: str, *, required: bool, default: str = "") -> str:
    """Read a field of Markdown that anyone may see, and check the rolls that it holds in double brackets."""
    text = form.text(name, label, default, required=required, most=limits.POST, kind="prose")
    check_public(form, name, text)
    check_rolls(form, name, text)
    return text


def check_public(form: Fields, name: str, text: str) -> None:
    """Note a problem if words that everyone will read are marked as private, in the way of another table or forum."""
    if tag := private_tag(text):
        form.problem(
            name,
            f"“{tag}” hides nothing here: everyone would read this. Send private words as a post with “Whisper to”, "
            f"and a private roll from “Roll dice” with “Secret”. To write it as it is, type \\{tag}.",
        )


def check_rolls(form: Fields, name: str, text: str) -> None:
    """Note a problem if the rolls that some words hold in double brackets cannot be made."""
    as_they_are = r"To write the brackets as they are, type \[[."
    rolls = 0
    try:
        for expression in markdown.inline_rolls(text):
            if (rolls := rolls + len(dice.parse(expression))) > MAX_ROLLS:
                form.problem(name, f"A post can hold at most {MAX_ROLLS} rolls.")
                return
    except dice.DiceError as error:
        form.problem(name, f"A roll in [[ ]] cannot be read. {error} {as_they_are}")
    if rolls and markdown.has_nested_roll(text):
        form.problem(
            name,
            "A roll in [[ ]] cannot hold another. Write one roll, such as [[d20+d4]], or roll the inner one first. "
            + as_they_are,
        )


def write_post(command: Command, text: str, field: str, to: Audience, speaker: Character | None) -> Post:
    """Put words on a command's entry, rolling whatever they hold in double brackets."""
    totals, thrown = [], 0
    for expression in markdown.inline_rolls(text):
        outcomes = roll_freely(command, expression, field, to, speaker)
        totals.append(", ".join(str(outcome.total) for outcome in outcomes))
        if (thrown := thrown + sum(len(outcome.dice) for outcome in outcomes)) > MAX_DICE:
            raise Refusal(f"A post can roll at most {MAX_DICE:,} dice.", field)
    names = mentioned_in(command.table, text, totals)
    command.entry.post = Post(
        text=text, html=markdown.to_html(text, totals, names), totals=totals, to=to, mentions=names
    )
    return command.entry.post


def roll_freely(
    command: Command,
    expression: str,
    field: str,
    to: Audience,
    roller: Character | None,
    faces: list[int] | None = None,
) -> list[Outcome]:
    """Roll an expression that no rule acts on, and put its rolls on a command's entry. Raises `Refusal`."""
    try:
        stats = stats_of(command.table, roller) if "@" in expression else None
        result = dice.roll_faces(expression, faces, stats) if faces else dice.roll(expression, command.dice, stats)
    except dice.DiceError as error:
        raise Refusal(str(error), field) from None
    outcomes = []
    for rolled in result.rolls:
        command.table.desk.last_roll += 1
        label = rolled.comment or rolled.expression
        outcome = Outcome.of(rolled, command.table.desk.last_roll, label, typed=faces is not None)
        outcomes.append(outcome)
        command.entry.lines.append(Line(roll=outcome, to=to))
    return outcomes
