"""Reading a whole upload: giving each file to its reader, and accounting for the files that nobody reads."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from tableside.engine.errors import Refusal
from tableside.engine.text import listed_briefly
from tableside.imaging.formats import MAX_BYTES
from tableside.importers import limits, notes, posts
from tableside.importers.discord import read_discord
from tableside.importers.forum import read_forum
from tableside.importers.found import Found
from tableside.importers.options import Options, Progress
from tableside.importers.spreadsheet import read_spreadsheet
from tableside.importers.upload import PICTURE_SUFFIXES, Unreadable, Upload, suffix_of
from tableside.importers.vault import NOTE_SUFFIXES

_KINDS = (
    "Tableside reads notes in Markdown, text or HTML, and posts in CSV, DiscordChatExporter’s JSON or forum-dl’s JSON "
    "Lines."
)
_SAVE_AS_CSV = "Save the spreadsheet as CSV to import posts from it."
_ADVICE = {
    ".zip": "A zip that is inside a folder or another zip is not opened. Import it by itself.",
    ".tableside": "The file is a whole table. Import it from Tableside’s front page.",
    **dict.fromkeys([".xlsx", ".xls", ".ods", ".numbers"], _SAVE_AS_CSV),
    **dict.fromkeys([".docx", ".doc", ".odt", ".rtf"], "Save the document as a web page or as text first."),
    ".pdf": "A PDF cannot be imported. Save its text as a text file, or its pages as PNG pictures.",
    ".svg": "An SVG drawing cannot be imported. Save it as PNG, and add it to its page.",
    **dict.fromkeys(PICTURE_SUFFIXES, "No note or post shows this picture."),
}


def read(upload: Upload, options: Options, progress: Progress) -> Found:
    """Return the notes and posts in an upload, and what is left out. The posts have no HTML yet.

    Raises `Refusal` if a file of posts is damaged, the upload is past a limit, or it has nothing to import.
    """
    read_csv = partial(read_spreadsheet, options=options)
    readers: dict[str, Callable[[Upload, str, Found], None]]
    readers = {".json": read_discord, ".jsonl": read_forum, ".ndjson": read_forum, ".csv": read_csv, ".tsv": read_csv}
    note_paths = [path for path in upload.paths if suffix_of(path) in NOTE_SUFFIXES]
    post_paths = [path for path in upload.paths if suffix_of(path) in readers]
    _check_at_most(len(note_paths), limits.NOTES, "notes")
    _check_at_most(len(post_paths), limits.THREADS, "files of posts")
    found, total = Found(), len(note_paths) + len(post_paths)
    progress("Reading the files", 0, total)
    notes.read_notes(upload, note_paths, found)
    for done, path in enumerate(post_paths, len(note_paths)):
        progress("Reading the files", done, total)
        try:
            readers[suffix_of(path)](upload, path, found)
        except Unreadable as error:
            found.left_out.add(path, error.reason)
        _check_size(found)
    _check_size(found)
    posts.fit_to_a_table(found)
    pictures = {picture.path for picture in found.pictures()}
    _check_at_most(len(found.threads), limits.THREADS, "threads")
    _check_at_most(len(pictures), limits.PICTURES, "pictures")
    for path in pictures:
        # This refuses a zip that is damaged there, which a preview would otherwise not notice.
        with suppress(Unreadable):
            upload.read(path, MAX_BYTES)
    for path in sorted({*upload.paths} - {*note_paths, *post_paths, *pictures}):
        found.left_out.add(path, _ADVICE.get(suffix_of(path), f"The file is of another kind. {_KINDS}"))
    if not (found.notes or found.threads):
        causes = [f"{listed_briefly(one.examples, 3)}: {one.reason}" for one in found.left_out.groups.values()]
        raise Refusal("\n".join(["There is nothing to import.", *(causes[:5] or [_KINDS])]))
    return found


def _check_size(found: Found) -> None:
    """Raise `Refusal` if more has been found so far than an import can have."""
    posts.check_count(sum(len(thread.posts) for thread in found.threads))
    _check_at_most(len(found.notes), limits.NOTES, "notes")
    in_notes = sum(len(note.text) + len(note.gm_text) for note in found.notes)
    in_posts = sum(len(post.text) for thread in found.threads for post in thread.posts)
    _check_at_most(in_notes + in_posts, limits.CHARACTERS, "characters of text")


def _check_at_most(count: int, most: int, things: str) -> None:
    """Raise `Refusal` if `count` is more than `most`. `things` names what was counted, for the message."""
    if count > most:
        raise Refusal(f"An import can have at most {most:,} {things}. Import it in several parts.", rule="Limits")
