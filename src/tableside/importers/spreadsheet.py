"""Reading posts from a CSV file that has a column each for the author, the date and the text."""

import csv
import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from itertools import islice, pairwise
from typing import NamedTuple

import webencodings

from tableside.engine.errors import Refusal
from tableside.engine.text import listed, quoted, searchable
from tableside.importers import limits
from tableside.importers.dates import read_dates, zone_named
from tableside.importers.found import Found, OldPost, OldThread, Omissions
from tableside.importers.options import Options, Unclear
from tableside.importers.posts import Attachments, ContentKeys, check_count
from tableside.importers.upload import NOT_UNICODE, Unreadable, Upload
from tableside.render.bbcode import from_bbcode

_DELIMITERS = ",;\t|"
# A title and some notes may stand above the row of column names.
_LINES_SEARCHED = 30
# The names that each column can have, without spaces or accents. An earlier name wins over a later one.
_NAMES = {
    "author": "character speaker author authorname postauthor username poster postedby postername postusername user "
    "nickname displayname sender from name by who player autor auteur autore benutzer",
    "date": "datetime timestamp date postdate posttime postedat postedon posted dateposted createdat created "
    "creationtime sentat sent dateline when datum fecha data time",
    "text": "text content message body posttext postcontent postbody messagetext raw post comment "
    "inhalt nachricht beitrag texte contenu texto mensaje testo",
    "time": "time uhrzeit zeit heure hora",
    "thread": "thread threadtitle topic topictitle channel scene",
    "attachments": "attachments",
}
_REQUIRED = {"author": "who wrote each post", "date": "when each post was written", "text": "what each post says"}
_ENCODINGS = {
    "windows-1252": "English, or another Western European language",
    "windows-1250": "A Central European language",
    "windows-1251": "A language that is written in Cyrillic",
    "macintosh": "A Western European language, saved on an older Mac",
    "shift_jis": "Japanese",
    "gbk": "Simplified Chinese",
    "euc-kr": "Korean",
}
_BAD_DATE = "The row’s date cannot be read. Write it as 2024-03-25 18:30."
_IS_TIME_OF_DAY = re.compile(r"\s*[0-9]{1,2}[:.][0-9]{2}")
_MIDNIGHT = re.compile(r"[ T]00:00(:00)?$")

csv.field_size_limit(limits.POSTS_BYTES)


class _Header(NamedTuple):
    """The row of column names. `columns` has the position of each column that is used, by its purpose."""

    delimiter: str
    line: int
    names: list[str]
    columns: dict[str, int]


class _Row(NamedTuple):
    number: int
    cells: dict[str, str]


def read_spreadsheet(upload: Upload, path: str, found: Found, options: Options) -> None:
    """Add a CSV file's posts to `found`: as one thread, or as one for each value in a column of threads.

    Raises `Unclear` if `options` must say more, and `Refusal` if the file is damaged. A file that may not hold posts at
    all raises `Unreadable` if the upload has others, since a vault of notes can have any spreadsheet in it.
    """
    encoding = _encoding_of(upload, path, options)
    header = _header_of(upload, path, encoding, options)
    with closing(upload.lines(path, limits.POSTS_BYTES, encoding)) as lines:
        rows = list(_rows(islice(lines, header.line + 1, None), path, header, found.left_out))
    dates = read_dates([_date_text(row.cells) for row in rows], options.date_order, path)
    dated = [(row, at) for row, at in zip(rows, dates, strict=True) if at]
    for row in (row for row, at in zip(rows, dates, strict=True) if not at):
        found.left_out.add(f"{path}, row {row.number}: {quoted(row.cells['date'])}", _BAD_DATE)
    # If the newest post comes first, so does the newest of the posts that share a minute.
    if dated and _is_newest_first([at.replace(tzinfo=None) for _, at in dated]):
        dated.reverse()
    zone, keys, attachments = zone_named(options.time_zone), ContentKeys(), Attachments(upload, path, found.left_out)
    threads: dict[str, OldThread] = {}
    for (_, cells), at in dated:
        author, text = cells["author"], cells["text"]
        post = OldPost(
            key=keys.of(author, at, text),
            author=author,
            at=at.replace(tzinfo=at.tzinfo or zone),
            text=from_bbcode(text),
        )
        for address in filter(None, cells.get("attachments", "").split(",")):
            attachments.attach(post, address.strip())
        title = cells.get("thread", "").strip() or path.rpartition("/")[2].rpartition(".")[0]
        threads.setdefault(title, OldThread(key="", title=title)).posts.append(post)
    found.threads += threads.values()
    for at_column, name in enumerate(header.names):
        if name and at_column not in header.columns.values():
            found.left_out.add(name, "The column is not imported.")


def _encoding_of(upload: Upload, path: str, options: Options) -> str:
    """Return "utf-8" if a file is Unicode, or else the encoding that the GM chose.

    If they chose none, it raises `Unclear` to ask, or `Unreadable` if the upload has other files. An unknown encoding
    raises `Refusal`.
    """
    if options.encoding and not webencodings.lookup(options.encoding):
        raise Refusal(f"There is no encoding {quoted(options.encoding)}. Give one such as windows-1252.", "encoding")
    try:
        upload.utf_8(path, limits.POSTS_BYTES)
    except Unreadable as error:
        if error.reason != NOT_UNICODE or not (options.encoding or upload.paths == [path]):
            raise
        if options.encoding:
            return options.encoding
        raise Unclear(f"{quoted(path)} is not in UTF-8. What language is it in?", "encoding", _ENCODINGS) from None
    return "utf-8"


def _header_of(upload: Upload, path: str, encoding: str, options: Options) -> _Header:
    """Find the row of column names, and so the delimiter. Raises `Unclear` or `Unreadable` if a column is missing."""
    with closing(upload.lines(path, limits.POSTS_BYTES, encoding)) as lines:
        first_lines = [line[:10_000] for line in islice(lines, _LINES_SEARCHED)]
    candidates = [
        _Header(delimiter, number, names, _columns(names, options))
        for number, line in enumerate(first_lines)
        for delimiter in _DELIMITERS
        if sum(map(bool, names := _cells_in(line, delimiter))) >= len(_REQUIRED)
    ]
    header = max(candidates, key=lambda one: len(_REQUIRED.keys() & one.columns.keys()), default=None)
    if header and header.columns.keys() >= _REQUIRED.keys():
        return header
    if header is None or upload.paths != [path]:
        raise Unreadable(f"A CSV file of posts needs a first row that names the columns {listed(_REQUIRED)}.")
    missing = next(purpose for purpose in _REQUIRED if purpose not in header.columns)
    spare = [name for at, name in enumerate(header.names) if name and at not in header.columns.values()]
    question = f"Which column of {quoted(path)} says {_REQUIRED[missing]}?"
    raise Unclear(question, f"{missing}_column", {name: name for name in (spare or header.names)[:30]})


def _cells_in(line: str, delimiter: str) -> list[str]:
    """Parse one line as CSV, and return its cells without the spaces around them."""
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _columns(names: list[str], options: Options) -> dict[str, int]:
    """Return the position of each column that a row of names has, by its purpose. The GM's choices come first."""
    chosen = {"author": options.author_column, "date": options.date_column, "text": options.text_column}
    columns = {purpose: names.index(name) for purpose, name in chosen.items() if name and name in names}
    plain = [re.sub(r"\(.*\)|[\W_]", "", searchable(name[:100])) for name in names]
    for purpose, known in _NAMES.items():
        places = (plain.index(name) for name in known.split() if name in plain)
        place = next((at for at in places if at not in columns.values()), None)
        if place is not None and not chosen.get(purpose):
            columns[purpose] = place
    return columns


def _rows(lines: Iterator[str], path: str, header: _Header, left_out: Omissions) -> Iterator[_Row]:
    """Yield the rows under the header, except those that are blank, repeat the header or have too many cells.

    The last kind go to `left_out`. Raises `Refusal` if a quotation is never closed, or if there are too many rows.
    """
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    number, count = header.line + 1, 0
    try:
        for number, cells in enumerate(reader, header.line + 2):
            if not "".join(cells).strip() or [cell.strip() for cell in cells] == header.names:
                continue
            check_count(count := count + 1)
            if "".join(cells[len(header.names) :]).strip():
                reason = "The row has more cells than there are columns. Put its text in quotation marks."
                left_out.add(f"{path}, row {number}", reason)
            else:
                yield _Row(number, {name: cells[at] if at < len(cells) else "" for name, at in header.columns.items()})
    except csv.Error:
        cause = f"{quoted(path)} is damaged or cut short at row {number + 1:,}: its quotation marks do not match."
        raise Refusal(f"{cause} Save it again from a spreadsheet, as CSV.") from None


def _date_text(cells: dict[str, str]) -> str:
    """Return a row's date, with its time if that has a column of its own."""
    date, time = cells["date"].strip(), cells.get("time", "")
    day = _MIDNIGHT.sub("", date)
    return f"{day} {time}" if _IS_TIME_OF_DAY.match(time) and ":" not in day else date


def _is_newest_first(times: list[datetime]) -> bool:
    """Whether the times go back more often than they go forward."""
    return sum((one > other) - (one < other) for one, other in pairwise(times)) > 0
