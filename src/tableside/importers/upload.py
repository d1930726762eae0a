"""The files of an upload, which is one file or a zip of many. Nothing is unpacked to disk.

The page packs whatever the GM chooses into one zip. So the zips at the top of that one are opened too.
"""

import io
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast

import webencodings

from tableside.content.files import SAVE_AS_UTF_8
from tableside.engine.errors import Refusal
from tableside.engine.limits import MEGABYTE
from tableside.engine.text import is_storable, normalized, quoted
from tableside.importers import limits
from tableside.importers.limits import megabytes

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".avif", ".heic", ".heif")
NOT_UNICODE = f"The file is not text in UTF-8. {SAVE_AS_UTF_8}"
TOO_LARGE = f"An upload can be at most {megabytes(limits.UPLOAD_BYTES)}. Import it in several parts."

_TOO_MANY_FILES = f"An import can have at most {limits.FILES:,} files. Import it in several parts."
_TOO_MANY_LINES = f"An import can have at most {limits.LINES:,} lines of text. Import it in several parts."
_DAMAGED = "That zip is damaged or cut short. Make or copy it again."
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
# Python reads a zip's whole list of files at once, so a list that is far too long is refused by its size.
_LIST_BYTES = 800 * limits.FILES
_IS_ENCRYPTED = 0x1
# What comes before a file in a zip. It ends in the lengths of the name and the extra data that follow it.
_FILE_HEADER = struct.Struct("<26xHH")
# A path that starts at a disk's root, or has a step to the folder above.
_CLIMBS_OUT = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)")
# What programs keep for themselves, such as .obsidian and .DS_Store.
_IS_HOUSEKEEPING = re.compile(r"(^|/)(\.|__MACOSX/|Thumbs\.db$|desktop\.ini$)")


class Unreadable(Exception):
    """One file cannot be read, and is left out of the import. `reason` is a sentence that does not name the file."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def suffix_of(path: str) -> str:
    """Return the ending of a file's name in lower case, such as ".md"."""
    return PurePosixPath(path).suffix.lower()


class Upload:
    """The files that the GM sent. `paths` are sorted, use forward slashes, and leave out hidden files and folders.

    Raises `Refusal` for a zip that is damaged, is past a limit, or has a path that climbs out of it. Reading a file
    raises `Refusal` too if the zip proves to be damaged there.
    """

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = _plain_path(name).rpartition("/")[2]
        self.file = file
        size = file.seek(0, os.SEEK_END)
        if not self.name or not is_storable(self.name):
            raise Refusal("Give the file’s name, such as notes.zip. Its ending says how to read it.", "name")
        if not 0 < size <= limits.UPLOAD_BYTES:
            raise Refusal(TOO_LARGE, rule="Limits") if size else Refusal("That file is empty.")
        is_zip = suffix_of(self.name) == ".zip"
        self._packed = _files_in_zip(file, size) if is_zip else {}
        self._sizes = (
            {path: one.member.file_size for path, one in self._packed.items()} if is_zip else {self.name: size}
        )
        self.paths = sorted(self._sizes)
        self._lines_read = 0

    def __contains__(self, path: str) -> bool:
        """Whether this is exactly one of the upload's `paths`."""
        return path in self._sizes

    def read(self, path: str, most: int) -> bytes:
        """Return a file's bytes. Raises `Unreadable` if there are more than `most`."""
        with self._open(path, most) as file:
            # Without a size, a zip that understates it would be unpacked whole.
            return file.read(self._sizes[path] + 1)

    def text(self, path: str, most: int = limits.NOTE_BYTES) -> str:
        """Return a file's text, as `lines` reads it."""
        return "".join(self.lines(path, most))

    def lines(self, path: str, most: int, encoding: str = "utf-8") -> Generator[str]:
        """Yield a file's lines, with any line ending as a plain newline. A byte-order mark overrides `encoding`.

        Raises `Unreadable` if the file has more than `most` bytes, or is not text in that encoding. Every line that is
        read counts toward the whole upload's limit, past which it raises `Refusal`.
        """
        with self._open_text(path, most, encoding) as text:
            for line in text:
                if "\0" in line:
                    raise Unreadable(NOT_UNICODE)
                self._lines_read += 1
                if self._lines_read > limits.LINES:
                    raise Refusal(_TOO_MANY_LINES, rule="Limits")
                yield line.removeprefix("\ufeff")

    def utf_8(self, path: str, most: int) -> bytearray:
        """Return a file's text as UTF-8 with no byte-order mark. A long string could take four times the memory.

        Raises `Unreadable` if the file has more than `most` bytes, or is not Unicode.
        """
        encoded = bytearray()
        with self._open_text(path, most, "utf-8") as text:
            while piece := text.read(MEGABYTE):
                encoded += (piece if encoded else piece.removeprefix("\ufeff")).encode()
        return encoded

    @contextmanager
    def _open_text(self, path: str, most: int, encoding: str) -> Iterator[io.TextIOWrapper]:
        """Open a file as text. A byte-order mark overrides `encoding`. Raises `Unreadable`."""
        with self._open(path, most) as file:
            # This only looks for a byte-order mark.
            _, marked = webencodings.decode(file.read(3), encoding, "ignore")
            file.seek(0)
            text = io.TextIOWrapper(file, marked.codec_info.name)
            try:
                yield text
            except UnicodeError:
                raise Unreadable(NOT_UNICODE) from None
            finally:
                # Otherwise it would close the upload's own file.
                text.detach()

    @contextmanager
    def _open(self, path: str, most: int) -> Iterator[IO[bytes]]:
        """Open a file. Raises `Unreadable` if it has more than `most` bytes, and `Refusal` if it is damaged."""
        if self._sizes[path] > most:
            raise Unreadable(f"A file of this kind can be at most {megabytes(most)}.")
        self.file.seek(0)
        try:
            packed = self._packed.get(path)
            with packed.archive.open(packed.member) if packed else nullcontext(self.file) as file:
                yield file
        except (*_ZIP_ERRORS, UnicodeDecodeError):
            raise Refusal(f"That zip is damaged at {quoted(path)}. Make or copy it again.") from None


def zip_folder(folder: Path, file: IO[bytes]) -> None:
    """Write a folder to a file as a zip, without its hidden files. Raises `Refusal` if it is past a limit."""
    root = folder.resolve()
    named = ((path, path.relative_to(root).as_posix()) for path in root.rglob("*"))
    wanted = ((path, name) for path, name in named if not _IS_HOUSEKEEPING.search(name) and path.is_file())
    files = list(islice(wanted, limits.FILES + 1))
    if len(files) > limits.FILES:
        raise Refusal(_TOO_MANY_FILES, rule="Limits")
    if sum(path.stat().st_size for path, _ in files) > limits.UPLOAD_BYTES:
        raise Refusal(TOO_LARGE, rule="Limits")
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as packed:
        for path, name in files:
            packed.write(path, f"{root.name.lstrip('.')}/{name}".lstrip("/"))


class _Packed(NamedTuple):
    """One file in a zip."""

    archive: zipfile.ZipFile
    member: zipfile.ZipInfo


class _Stretch:
    """A part of a file, as a file of its own. It refuses any one read of more than `longest_allowed` bytes."""

    def __init__(self, file: IO[bytes], start: int, size: int, longest_allowed: int | None) -> None:
        self._file, self._start, self._size, self._at = file, start, size, 0
        self.longest_allowed = longest_allowed
        self.longest_read = 0

    def seekable(self) -> bool:
        """Return True, as a file does."""
        return True

    def tell(self) -> int:
        """Return the position, as a file does."""
        return self._at

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Move as a file does. It raises for a place before the start, which a damaged zip can name."""
        if (at := offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._at, os.SEEK_END: self._size}[whence]) < 0:
            # While it looks for the list of files, `zipfile` expects the error that a real file gives.
            raise zipfile.BadZipFile if self.longest_allowed is None else OSError
        self._at = at
        return at

    def read(self, size: int = -1) -> bytes:
        """Read as a file does, and note the largest `size` asked for. Raises `Refusal` past `longest_allowed`."""
        if self.longest_allowed is not None and size > self.longest_allowed:
            raise Refusal(_TOO_MANY_FILES, rule="Limits")
        self.longest_read = max(self.longest_read, size)
        if (left := self._size - self._at) <= 0:
            return b""
        self._file.seek(self._start + self._at)
        data = self._file.read(left if size < 0 else min(size, left))
        self._at += len(data)
        return data


class _ZipOpener:
    """Opens the zips of an upload that has `size` bytes, and holds them all together to an import's limits."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._size = file, size
        self._list_bytes = self._files = self._unpacked = 0

    def open(self, start: int, size: int) -> dict[str, _Packed]:
        """Return the files of the zip that is at a place in the upload, by path. Raises `Refusal`."""
        stretch = _Stretch(self._file, start, size, _LIST_BYTES - self._list_bytes)
        try:
            archive = zipfile.ZipFile(cast(IO[bytes], stretch))
        except (*_ZIP_ERRORS, OSError, ValueError):
            raise Refusal(_DAMAGED) from None
        stretch.longest_allowed, members = None, _members(archive)
        self._list_bytes += stretch.longest_read
        self._files += len(members)
        self._unpacked += sum(member.file_size for member in archive.infolist())
        self._check_limits()
        return {path: _Packed(archive, member) for path, member in members.items()}

    def open_inner(self, member: zipfile.ZipInfo) -> dict[str, _Packed]:
        """Return the files of a zip that is stored, uncompressed, in the upload's own zip. Raises `Refusal`."""
        if not 0 <= member.header_offset <= self._size - _FILE_HEADER.size:
            raise Refusal(_DAMAGED)
        self._file.seek(member.header_offset)
        start = member.header_offset + _FILE_HEADER.size + sum(_FILE_HEADER.unpack(self._file.read(_FILE_HEADER.size)))
        # Its files count in its place.
        self._unpacked -= member.file_size
        return self.open(start, min(member.file_size, self._size - start))

    def _check_limits(self) -> None:
        """Raise `Refusal` if the zips opened so far have too many files, or unpack to too much."""
        if self._files > limits.FILES:
            raise Refusal(_TOO_MANY_FILES, rule="Limits")
        if self._unpacked > limits.UNPACKED_BYTES:
            cause = f"That zip unpacks to more than the limit of {megabytes(limits.UNPACKED_BYTES)}."
            raise Refusal(f"{cause} Import it in several parts.", rule="Limits")
        if self._unpacked > max(limits.POSTS_BYTES, self._size * limits.UNPACKED_RATIO):
            times = f"more than {limits.UNPACKED_RATIO} times its size"
            cause = f"That zip unpacks to {megabytes(self._unpacked)}, which is {times}."
            raise Refusal(f"{cause} Notes and posts never pack so tightly, so check what is in it.", rule="Limits")


def _files_in_zip(file: IO[bytes], size: int) -> dict[str, _Packed]:
    """Return the files of a zip by path, with those of each uncompressed zip at its top. Raises `Refusal`.

    An inner zip's files have the paths that they would have if it were imported alone, so that a later import
    recognizes them. If one of those paths is taken, they go in a folder that has the zip's name.
    """
    opener = _ZipOpener(file, size)
    files = opener.open(0, size)
    for name, (_, member) in sorted(files.items(), key=lambda one: one[0]):
        if suffix_of(name) != ".zip" or "/" in name or member.compress_type != zipfile.ZIP_STORED:
            continue
        del files[name]
        try:
            inner = opener.open_inner(member)
        except Refusal as refusal:
            raise Refusal(f"{name}: {refusal.message}", rule=refusal.rule) from None
        if not files.keys().isdisjoint(inner):
            inner = {f"{PurePosixPath(name).stem}/{path}": one for path, one in inner.items()}
        if taken := files.keys() & inner.keys():
            raise Refusal(f"The upload has two files called {quoted(min(taken))}. Import {quoted(name)} by itself.")
        files |= inner
    return files


def _members(opened: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """Check the list of files in a zip, and return those to read, by path. Raises `Refusal`."""
    members = {}
    for member in opened.infolist():
        path = _plain_path(_name_of(member))
        if _CLIMBS_OUT.search(path):
            raise Refusal(f"That zip has a path that leads out of it: {quoted(path)}. Zip the folder itself again.")
        path = str(PurePosixPath(path)) if path and not path.endswith("/") else "."
        if _IS_HOUSEKEEPING.search(path):
            continue
        if member.flag_bits & _IS_ENCRYPTED:
            raise Refusal("That zip has a password. Make it again without one.")
        # Python cannot limit how much memory the other methods use.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal("That zip uses an unusual kind of compression. Make it again with the method “Deflate”.")
        if path in members:
            raise Refusal(f"That zip has two files called {quoted(path)}. Rename one of them.")
        members[path] = member
    return members


def _name_of(member: zipfile.ZipInfo) -> str:
    """Return a file's name in a zip. macOS writes names in UTF-8 without saying so, and Python then misreads them."""
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _plain_path(name: str) -> str:
    """Return a path with forward slashes, and with accents spelled as they are in text."""
    return normalized("NFC", name).replace("\\", "/")
