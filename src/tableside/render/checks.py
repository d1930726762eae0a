"""Validating the Markdown in posts, pages and packs."""

from collections.abc import Callable, Mapping

import msgspec

from tableside import dice
from tableside.content.files import BadFile
from tableside.content.packs import Pack
from tableside.dice.tree import MAX_ROLLS
from tableside.engine import limits
from tableside.engine.content import Content
from tableside.engine.errors import Refusal
from tableside.engine.text import quoted
from tableside.render import markdown
from tableside.render.private_tags import private_parts

MAX_PAGES = 1_000
TOO_MANY_LINKS = f"That can link to at most {limits.LINKS} names."
# What to do with private words, in place of marking them so.
IN_A_POST = "To write privately, use “Whisper to”. To roll privately, tick “Secret” in “Roll dice”."
ON_A_PAGE = "Put secrets in the GM-only notes of a page or a prepared scene."
IN_PLAIN_TEXT = "Remove it. Put secrets in a whisper, or in the GM notes."

_AS_THEY_ARE = r"To write the brackets as they are, type \[[."


def why_not_public(text: str, instead: str = IN_A_POST) -> str | None:
    """Return an error message if public text has another site's markup for private text, or else None.

    `instead` tells the writer what to do.
    """
    if not (parts := private_parts(text)):
        return None
    tag = parts[0].tag
    return f"“{tag}” hides nothing here: every reader would see this. {instead} To write it as it is, type \\{tag}."


def why_not_plain(text: str) -> str | None:
    """Return an error message if text that is shown unformatted has private markup or a spoiler, or else None."""
    # Most arguments are names and ids, and all markup needs a sign.
    if text.replace(" ", "").isalnum():
        return None
    if parts := private_parts(text):
        return f"“{parts[0].tag}” hides nothing here: players would read this. {IN_PLAIN_TEXT}"
    return f"A spoiler works only in a post or a page. {IN_PLAIN_TEXT}" if markdown.has_spoiler(text) else None


def check_plain_args(args: Mapping[str, object]) -> None:
    """Raise `Refusal` if any text argument of an action has private markup or a spoiler, which would hide nothing.

    It skips `notes`, which only the GM reads, and the hidden `NAME_was` fields.
    """
    for name, value in args.items():
        is_public = name != "notes" and not name.endswith("_was")
        for text in (value if isinstance(value, list) else [value]) if is_public else ():
            if isinstance(text, str) and (fault := why_not_plain(text)):
                raise Refusal(fault, name)


def fault_in_entry(entry: Content) -> str | None:
    """Return an error message if a pack entry's text has markup that would hide nothing, or else None.

    Only a custom game's rules are Markdown, so only they can have spoilers.
    """
    if entry.is_single:
        return _first_fault(msgspec.to_builtins(entry), lambda text: why_not_public(text, ON_A_PAGE))
    return _first_fault(msgspec.to_builtins(entry), why_not_plain)


def _first_fault(value: object, why_not: Callable[[str], str | None]) -> str | None:
    """Return the first error that `why_not` finds in any string inside `value`, or None."""
    if isinstance(value, str):
        return why_not(value)
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return next(filter(None, (_first_fault(one, why_not) for one in inner if one)), None)


def fault_in_brackets(text: str, *, is_rolled: bool = True) -> str | None:
    """Return an error message if the rolls and links in double brackets are invalid or too many, or else None.

    Turn `is_rolled` off for text whose dice are only shown, such as a page. It can then hold any number of rolls.
    """
    rolls = 0
    for expression in markdown.inline_rolls(text):
        if not markdown.has_dice(expression):
            return f"[[ ]] must hold dice, or a name of 1 to {limits.NAME} characters to link to. {_AS_THEY_ARE}"
        try:
            rolls += len(dice.parse(expression))
        except dice.DiceError as error:
            as_link = (
                f" To link to a page of that name, type [[:{expression}]]."
                if markdown.could_be_a_title(expression)
                else ""
            )
            return f"A roll in [[ ]] cannot be read. {error} {_AS_THEY_ARE}{as_link}"
        if is_rolled and rolls > MAX_ROLLS:
            return f"A post can hold at most {MAX_ROLLS} rolls."
    if markdown.has_nested_roll(text):
        return (
            "A roll in [[ ]] cannot hold another. Write one roll, such as [[d20+d4]], or roll the inner one first. "
            + _AS_THEY_ARE
        )
    return TOO_MANY_LINKS if len(markdown.links(text)) > limits.LINKS else None


def why_not_read_out(text: str) -> str | None:
    """Return an error message if text cannot be posted when a prepared scene opens, or else None.

    It cannot have private markup, faulty double brackets, or a roll that needs an @name from a sheet.
    """
    needs_sheet = any("@" in expression.partition("#")[0] for expression in markdown.inline_rolls(text))
    return (
        why_not_public(text, ON_A_PAGE)
        or fault_in_brackets(text)
        or ("A roll in a scene’s text belongs to no character, so it cannot use an @stat." if needs_sheet else None)
    )


def why_no_title(title: str) -> str | None:
    """Return an error message if a page's title has [, ] or |, which no link could name, or else None."""
    is_fit = not any(mark in title for mark in "[]|")
    return None if is_fit else "A title cannot contain [, ] or |, because links use those characters."


def check_adventure(pack: Pack, file: str) -> None:
    """Raise `BadFile` if a pack has too many pages, or has text that would be refused if it were typed at the table."""
    if len(pack.pages) > MAX_PAGES:
        raise BadFile(file, [f"a pack can hold at most {MAX_PAGES:,} pages."])
    found = [("an entry", entry.name, fault_in_entry(entry)) for entry in pack.entries]
    for scene in pack.scenes:
        found += [
            ("scenes", scene.name, why_not_read_out(scene.text)),
            ("scenes", scene.name, fault_in_brackets(scene.notes, is_rolled=False)),
        ]
    for page in pack.pages:
        found.append(("pages", page.name, why_no_title(page.name) or why_not_public(page.text, ON_A_PAGE)))
        found += [("pages", page.name, fault_in_brackets(text, is_rolled=False)) for text in (page.text, page.gm_text)]
    if faults := [f"{key} ({quoted(name)}): {fault}" for key, name, fault in found if fault]:
        raise BadFile(file, faults)
