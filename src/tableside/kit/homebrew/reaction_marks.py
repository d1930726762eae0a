"""The marks with which a waiting step remembers who has reacted and who has passed. They are stored as text."""

import re
from collections.abc import Iterable


def use_mark(character: str, reaction: str) -> str:
    """Return the mark for a character's use of a reaction, from the ids of both: "c1 Parry event 0", say."""
    return f"{character} {reaction}"


def pass_mark(character: str, marks: Iterable[str], on_behalf_of: str | None) -> str:
    """Return the mark for a character's passing now. It changes once anyone reacts, so they may then be asked again.

    An onlooker passes `on_behalf_of` the character whose roll or harm it is.
    """
    mark = f"{character} passes after {sum(' passes after ' not in mark for mark in marks)}"
    return f"{mark} for {on_behalf_of}" if on_behalf_of else mark


def renamed_mark(mark: str, old: str, new: str, holder: str | None) -> str:
    """Return a mark with `new` in place of `old`, if that is the name of its reaction's rule source.

    With `holder`, it is changed only if the rule source is on the sheet of the character with that id.
    """
    # The id of a borrowed reaction starts with its lender's.
    ids = rf"(?:c\d+ )?{holder} " if holder else r"(?:c\d+ ){1,2}"
    found = re.fullmatch(rf"({ids}){re.escape(old)}( event \d+)", mark)
    return f"{found[1]}{new}{found[2]}" if found else mark
