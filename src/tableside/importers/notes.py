"""Reading notes. Each Markdown file, text file or saved web page becomes one page, or several if it is too long."""

import posixpath
import re
from pathlib import PurePosixPath

from tableside.engine import limits as table_limits
from tableside.engine.errors import Refusal
from tableside.engine.folders import tidy_folder
from tableside.engine.text import fold, tidy_text
from tableside.importers import admonitions, limits, note_markup, web_pages
from tableside.importers.found import Found, Note, Omissions
from tableside.importers.front_matter import split_front_matter
from tableside.importers.note_links import NoteLinks, as_title
from tableside.importers.note_pieces import Piece, cut_into_pages, tie_links
from tableside.importers.upload import Unreadable, Upload, suffix_of
from tableside.importers.vault import Vault
from tableside.render.bbcode import without_post_ids

_FIRST_HEADING = re.compile(r"\A\s*# +(.*)\n*")


def read_notes(upload: Upload, paths: list[str], found: Found) -> None:
    """Add the notes in these files to `found`, or else the reason why a file is left out.

    Raises `Refusal` as soon as there is more text than an import can have.
    """
    vault, size = Vault(upload.paths), 0
    pieces: dict[str, list[Piece]] = {}
    for path in paths:
        try:
            pieces[path] = _read_note(upload, path, vault, found.left_out)
        except Unreadable as error:
            found.left_out.add(path, error.reason)
            continue
        if (size := size + sum(len(one.note.text) + len(one.note.gm_text) for one in pieces[path])) > limits.CHARACTERS:
            most = f"An import can have at most {limits.CHARACTERS:,} characters of text."
            raise Refusal(f"{most} Import it in several parts.", rule="Limits")
    tie_links(pieces)
    notes = [piece.note for some in pieces.values() for piece in some]
    _put_in_folders(notes)
    found.notes += notes


def _read_note(upload: Upload, path: str, vault: Vault, left_out: Omissions) -> list[Piece]:
    """Return the pages that one file becomes. Raises `Unreadable`.

    Private text and unknown front matter go to their GM-only parts. Their `links` and `folder` are not set yet.
    """
    note = Note(path=path, title=as_title(PurePosixPath(path).stem))
    if suffix_of(path) in web_pages.SUFFIXES:
        page = web_pages.read(upload, path)
        text, hidden, note.title = page.text, page.hidden, as_title(page.title or note.title)
    else:
        properties, text = split_front_matter(tidy_text(upload.text(path)))
        text = admonitions.as_callouts(text)
        hidden, note.aliases, note.tags = properties.others, properties.aliases, properties.tags
    text, hidden = (note_markup.without_noncharacters(tidy_text(one)) for one in (text, hidden))
    # A page shows its title already.
    if (heading := _FIRST_HEADING.match(text)) and fold(heading[1]) == fold(note.title):
        text = text[heading.end() :]
    links = NoteLinks(path, vault, left_out)
    parts = note_markup.with_private_parts_moved(links.take_wiki_links(without_post_ids(text)), hidden)
    # A link that had a comment inside it is taken only now.
    public, secret = (links.take_markdown_links(note_markup.convert(links.take_wiki_links(one))) for one in parts)
    # Converting may have uncovered more private markup.
    public, secret = note_markup.with_private_parts_moved(links.put_back(public), links.put_back(secret))
    secret = "\n\n".join(filter(None, [secret, links.missing_files()]))
    return cut_into_pages(note, public, secret, links)


def _put_in_folders(notes: list[Note]) -> None:
    """Set each note's `folder` from its path. A top folder that holds everything and has subfolders is left out."""
    pictures = [picture.path for note in notes for picture in (*note.pictures, *note.gm_pictures)]
    folders = [posixpath.dirname(note.path) for note in notes]
    tops = {folder.partition("/")[0] for folder in [*folders, *map(posixpath.dirname, pictures)]}
    is_vault = len(tops) == 1 and any("/" in folder for folder in folders)
    for note, folder in zip(notes, folders, strict=True):
        note.folder = tidy_folder(tidy_folder(folder.partition("/")[2] if is_vault else folder)[: table_limits.FOLDER])
