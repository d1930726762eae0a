"""The names of the folders that pages are kept in, such as "People/Nobles". The top folder's name is empty.

A folder is not stored. It exists for a reader only while it holds a page that they can read.
"""

from tableside.engine.text import fold, tidy_line


def tidy_folder(typed: str) -> str:
    """Return a folder's name with single forward slashes, and no slash or space at the ends of its parts."""
    return "/".join(filter(None, map(tidy_line, typed.replace("\\", "/").split("/"))))


def path_of(folder: str, name: str) -> str:
    """Return the full name of a page or a folder that is in `folder`, such as "People/Marta"."""
    return f"{folder}/{name}" if folder else name


def steps_of(path: str) -> tuple[str, ...]:
    """Return the parts of a folder's or a page's full name, normalized for comparing."""
    return tuple(filter(None, map(fold, path.split("/"))))


def is_within(folder: str, outer: str) -> bool:
    """Whether `folder` is `outer`, or is somewhere inside it, ignoring case. Every folder is within the top one."""
    wanted = steps_of(outer)
    return steps_of(folder)[: len(wanted)] == wanted
