"""Posts, whispers and free rolls. None of them changes the game."""

from tableside import dice
from tableside.dice.tree import MAX_DICE, MAX_LENGTH, MAX_ROLLS
from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.fields import Fields
from tableside.engine.log import Audience, Entry, Line, Post
from tableside.engine.rolls import Outcome
from tableside.engine.runner import TABLE
from tableside.engine.world import Character, Seat
from tableside.render import markdown
from tableside.render.private_tags import private_tag
from tableside.tables.commands import Command, TableForm
from tableside.tables.transaction import Table

MAX_EDITS = 20
WORDS = "Add your words"


def voices(table: Table, seat: Seat) -> list[Character]:
    """The characters that a seat can post and roll as, the likeliest first."""
    world = table.state.world
    mine = [character for character in world.on_stage() if world.plays(seat, character)]
    # A player's own latest hero comes first.
    return mine if seat.gm else sorted(mine, key=lambda character: character.seat == seat.id)[::-1]


def stats_of(table: Table, character: Character | None) -> dict[str, int]:
    """The numbers that `@name` stands for in a character's rolls. With no character, there are none."""
    return table.game.stats(table.sitting(TABLE), character) if character else {}


def _read_voice(form: TableForm) -> Character | None:
    mine = voices(form.table, form.seat)
    return form.maybe(
        "character", "As", mine, nothing=form.seat.name, default=None if form.seat.gm or not mine else mine[0]
    )


def read_words(form: Fields, name: str, label: str, *, required: bool, default: str = "") -> str:
    """Read a field of Markdown that anyone may see, and check the rolls that it holds in double brackets."""
    text = form.text(name, label, default, required=required, most=limits.POST, kind="prose")
    check_public(form, name, text)
    _check_rolls(form, name, text)
    return text


def check_public(form: Fields, name: str, text: str) -> None:
    """Note a problem if words that everyone will read are marked as private, in the way of another table or forum."""
    if tag := private_tag(text):
        form.problem(
            name,
            f"“{tag}” hides nothing here: everyone would read this. Send private words as a post with “Whisper to”, "
            f"and a private roll from “Roll dice” with “Secret”. To write it as it is, type \\{tag}.",
        )


def _check_rolls(form: Fields, name: str, text: str) -> None:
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
        outcomes = _roll(command, expression, field, to, speaker)
        totals.append(", ".join(str(outcome.total) for outcome in outcomes))
        if (thrown := thrown + sum(len(outcome.dice) for outcome in outcomes)) > MAX_DICE:
            raise Refusal(f"A post can roll at most {MAX_DICE:,} dice.", field)
    command.entry.post = Post(text=text, html=markdown.to_html(text, totals), totals=totals, to=to)
    return command.entry.post


def _roll(
    command: Command,
    expression: str,
    field: str,
    to: Audience,
    roller: Character | None,
    faces: list[int] | None = None,
) -> list[Outcome]:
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


@action("Post")
def post(form: TableForm) -> None:
    """Write in Markdown. Dice in double brackets, such as [[2d6+1]], are rolled when you post."""
    text = form.text("text", "Your words", most=limits.POST, kind="prose")
    speaker = _read_voice(form)
    ooc = form.flag("ooc", "Out of character")
    # An empty list must not quietly make a whisper public.
    to = form.picks("to", "Whisper to", form.desk.seated(), least=int(form.args.get("to") is not None))
    if not to:
        check_public(form, "text", text)
    _check_rolls(form, "text", text)
    command = form.done()
    audience = sorted({form.seat.id, *(seat.id for seat in to)}) if to else None
    write_post(command, text, "text", audience, speaker).ooc = ooc
    command.speak_as(None if ooc else speaker)
    if not (ooc or to):
        form.seat.last_post = command.entry.seq


@action("Roll dice", group="Dice", icon="dices")
def roll(form: TableForm) -> None:
    """Roll anything: 2d6+1, 4dF, 4d6kh3, 2d6 vs 9. No rule acts on the result."""
    expression = form.text("expression", "Dice", most=MAX_LENGTH, suggest=["2d6", "4dF", "d6", "d20", "d%"])
    roller = _read_voice(form)
    secret = form.secret = form.flag("secret", "Secret", help="Only you and the GM see it.")
    typed = (
        form.text("faces", "Your own dice", required=form.seat.own_dice, most=MAX_LENGTH) if form.desk.real_dice else ""
    )
    field, faces = "expression", None
    try:
        if expression:
            dice.parse(expression)
        field = "faces"
        faces = dice.read_faces(typed) or None
    except dice.DiceError as error:
        form.problem(field, str(error))
    form.section(WORDS, folded=True)
    words = form.text("words", "Your words", required=False, most=limits.POST, kind="prose")
    if not secret:
        check_public(form, "words", words)
    _check_rolls(form, "words", words)
    form.button = "Roll"
    command, audience = form.done(), [form.seat.id] if secret else None
    command.speak_as(roller)
    if words:
        write_post(command, words, "words", audience, roller)
    _roll(command, expression, "faces" if faces else "expression", audience, roller, faces)


def _read_post(form: TableForm, *, gm_too: bool) -> tuple[Entry, Post]:
    seq = form.number("seq", "Post", most=2**31 - 1)
    form.fixed()
    entry = next(iter(form.table.entries([seq])), None)
    seen = entry and entry.seen_by(form.seat)
    if not (entry and entry.post and seen and seen.post):
        form.refuse("There is no such post. Start from the post itself.", "seq")
    if entry.seat != form.seat.id and not (gm_too and form.seat.gm):
        raise NotYours("That post is someone else's.", "seq")
    return entry, entry.post


def _log_amendment(command: Command, entry: Entry, post: Post, what: str) -> None:
    command.table.amend(entry)
    command.entry.touches, command.entry.quiet = [entry.seq], True
    command.say(f"{command.seat.name} {what}.", post.to)


@action("Edit a post")
def edit_post(form: TableForm) -> None:
    """Everyone sees that it was edited, and the GM can read what it said. Its dice stay as they fell."""
    entry, post = _read_post(form, gm_too=False)
    text = form.text("text", "Your words", post.text, most=limits.POST, kind="prose")
    if post.to is None:
        check_public(form, "text", text)
    # Its rolls are made, so they are only compared: their notation may be one that is no longer taken.
    if markdown.inline_rolls(text, post.totals) != (rolls := markdown.inline_rolls(post.text, post.totals)):
        kept = f"Keep these, in this order: {' '.join(f'[[{one}]]' for one in rolls)}" if rolls else "It had none."
        form.problem("text", f"An edit cannot add, change or drop a roll. {kept}")
    if len(post.earlier) >= MAX_EDITS:
        form.refuse(f"A post can be edited at most {MAX_EDITS} times.", rule="Limits")
    form.button = "Save"
    command = form.done()
    if text == post.text:
        command.say_unchanged()
        return
    post.earlier.append(post.text)
    post.text, post.html, post.edited = text, markdown.to_html(text, post.totals), True
    _log_amendment(command, entry, post, "edited a post")


@action("Hide a post")
def hide_post(form: TableForm) -> None:
    """Only its author and the GM can read a hidden post. Everyone still sees that it was there, and its dice."""
    entry, post = _read_post(form, gm_too=True)
    if post.hidden_by_gm and not form.seat.gm:
        raise NotYours("The GM hid this post, and only the GM can show it again.", "seq")
    hidden = form.flag("hidden", "Hidden", not post.hidden)
    form.fixed()
    form.title = form.button = "Hide it" if hidden else "Show it again"
    command = form.done()
    if (hidden, hidden and form.seat.gm) == (post.hidden, post.hidden_by_gm):
        command.say_unchanged()
        return
    post.hidden = hidden
    post.hidden_by_gm = post.hidden and form.seat.gm
    _log_amendment(command, entry, post, "hid a post" if post.hidden else "showed a post again")
