"""Form fields that edit stored text. If someone else saves it meanwhile, both edits are kept.

The form carries what the writer began from in a hidden field, `NAME_was`. A program that leaves it out just overwrites.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from merge3 import Merge3

from tableside.engine import limits
from tableside.engine.errors import TooLate
from tableside.engine.fields import Fields
from tableside.engine.text import quoted, tidy_line, tidy_text

MARKERS = ("<<<<<<< Your version", "======= The version saved meanwhile", ">>>>>>> End of both versions")
# Comparing takes more than linear time, so a text of more lines than this is compared by paragraph, or else whole.
_MOST_LINES = 500


class Merged(NamedTuple):
    """Two edits put together. `clashes` holds the other writer's side of each place where they are both marked."""

    text: str
    clashes: list[str]


def merge_text(base: str, mine: str, theirs: str) -> Merged:
    """Merge two edits of one text, line by line. Where both changed the same lines, keep both between markers."""
    texts = (base, mine, theirs)
    # Line breaks are pieces of their own, so that edits to neighbouring lines do not clash.
    splits = ([re.split(f"({ending})", text) for text in texts] for ending in ("\n+", "\n\n+"))
    pieces = next((one for one in splits if max(map(len, one)) < 2 * _MOST_LINES), [[text] for text in texts])
    text, clashes = "", []
    for group in Merge3(pieces[0], pieces[1], pieces[2]).merge_groups():
        if group[0] == "conflict":
            own, other = "".join(group[2]), "".join(group[3])
            marked = [MARKERS[0], own.strip("\n"), MARKERS[1], other.strip("\n"), MARKERS[2]]
            before, after = own[: len(own) - len(own.lstrip("\n"))], own[len(own.rstrip("\n")) :]
            text += before + "\0" + "\n".join(filter(None, marked)) + "\0" + after
            clashes.append(other.strip("\n"))
        else:
            text += "".join(group[1])
    # Each marker has a line to itself.
    return Merged(re.sub("(?<=[^\n])\0+(?=[^\n])", "\n", text).replace("\0", ""), clashes)


def merge_list(base: Sequence[str], mine: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """Put together two edits of one list: what either added is there, and what either took out is not."""
    if list(theirs) == list(base):
        return list(mine)
    began, own, other = Counter(base), Counter(mine), Counter(theirs)
    left = began + ((own - began) | (other - began)) - ((began - own) | (began - other))
    merged = []
    for name in [*theirs, *mine]:
        if left[name] > 0:
            merged.append(name)
            left[name] -= 1
    return merged


def read_edit(
    form: Fields,
    name: str,
    label: str,
    now: str,
    *,
    base: str | None = None,
    required: bool = False,
    most: int = limits.NOTES,
    kind: Literal["text", "prose"] = "prose",
) -> str:
    """Ask for changes to a stored text, and return what to store. A clash is a problem, which the field explains.

    `base` is what the writer began from, where that is known without the hidden field.
    """
    was = _read_base(form, name, now if base is None else base, max(most, len(now)))
    sent = form.text(name, label, was, required=required, most=most, kind=kind)
    field, saved = form.fields[-1], tidy_text(now) if kind == "prose" else tidy_line(now)
    field.stored = True
    if sent in (was, saved):
        return now
    text, clashes = (sent, []) if saved == was else merge_text(was, sent, saved)
    if clashes:
        field.facts = [("Saved meanwhile", one or "(These lines were deleted.)") for one in clashes]
        field.resolution = {name: text if kind == "prose" else sent, f"{name}_was": now}
        advice = (
            "Someone else has changed the same lines since you began. Put both versions in the box, and keep what you "
            "want of each."
            if kind == "prose"
            else f"Someone else has changed this to {quoted(now)} since you began. Type that, or keep your own."
        )
        form.problems.append(TooLate(advice, name))
        return sent
    if any(marker in text and marker not in now for marker in MARKERS):
        form.problem(
            name, "Keep what you want of both versions, and delete the lines that start with <<<, === and >>>."
        )
    elif len(text) > max(most, len(now)):
        form.problem(
            name, f"With what was saved meanwhile, this is {len(text):,} characters long. The most is {most:,}."
        )
    return tidy_text(text)


def read_list_base(form: Fields, name: str, now: Sequence[str]) -> list[str]:
    """Add the hidden field for a stored list, and return the list that the writer began from, for `merge_list`."""
    return _read_base(form, name, "\n".join(now), limits.NOTES).splitlines()


def _read_base(form: Fields, name: str, default: str, most: int) -> str:
    was = form.text(f"{name}_was", "What you began from", default, required=False, most=4 * most, kind="prose")
    form.fixed()
    form.fields[-1].stored = True
    return was
