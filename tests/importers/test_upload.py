"""Reading the files of an upload, and refusing a zip that is damaged or hostile."""

import io
import tracemalloc
import zipfile

import pytest

from tableside.engine.errors import Refusal
from tableside.engine.limits import MEGABYTE
from tableside.importers import limits
from tableside.importers.upload import Unreadable, Upload
from tests.support.uploads import upload_of, zipped


def with_stated_size(packed: bytes, size: int) -> bytes:
    """Return a zip of one file, whose list of files says that it unpacks to `size` bytes."""
    at = packed.rindex(b"PK\x01\x02") + 24
    return packed[:at] + size.to_bytes(4, "little") + packed[at + 4 :]


def test_one_file_is_read_under_its_own_name():
    upload = Upload(io.BytesIO(b"One\r\nTwo"), "C:\\Notes\\Marta.md")
    assert upload.paths == ["Marta.md"]
    assert upload.text("Marta.md") == "One\nTwo"
    assert upload.read("Marta.md", 100) == b"One\r\nTwo"


def test_paths_are_plain_however_the_zip_was_made():
    files = {"V\\People\\Marta.md": "a", "./V/Cafe\u0301.md": "b", "V/Places/": "", "V/.obsidian/app.json": "{}"}
    assert upload_of(files | {"__MACOSX/V/x.md": ""}).paths == ["V/Café.md", "V/People/Marta.md"]


def test_a_name_in_utf_8_is_read_even_if_the_zip_does_not_say_so():
    packed = zipped({"Caf__.md": "a"}).replace(b"Caf__", "Café".encode())
    assert Upload(io.BytesIO(packed), "a.zip").text("Café.md") == "a"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_is_read_in_any_kind_of_unicode(encoding):
    assert upload_of({"a.md": "Café\r\n".encode(encoding)}).text("a.md") == "Café\n"


@pytest.mark.parametrize("content", ["Café au lait".encode("cp1252"), b"a\0b"])
def test_other_bytes_are_not_text(content):
    with pytest.raises(Unreadable, match="not text in UTF-8"):
        upload_of({"a.md": content}).text("a.md")


def test_a_file_past_its_limit_is_not_read():
    with pytest.raises(Unreadable, match="at most 5 MB"):
        upload_of({"a.md": "a" * (limits.NOTE_BYTES + 1)}).text("a.md")


@pytest.mark.parametrize("path", ["../a.md", "notes/../../a.md", "/etc/a.md", "..\\a.md", "C:\\a.md", ".git/../../a"])
def test_a_path_that_climbs_out_refuses_the_whole_zip(path):
    with pytest.raises(Refusal, match="leads out of it"):
        upload_of({"good.md": "a", path: "b"})


@pytest.mark.parametrize(
    ("packed", "cause"),
    [
        (b"", "empty"),
        (zipped({"a.md": "a"})[:-30], "damaged or cut short"),
        (with_stated_size(zipped({"a.md": "a"}), 2**31), "unpacks to more than the limit of 1,000 MB"),
        (with_stated_size(zipped({"a.md": "a"}), 2**28), "unpacks to 256 MB, which is more than 100 times"),
        (zipped({"a.md": "a"}, zipfile.ZIP_BZIP2), "unusual kind of compression"),
        (zipped({"a/b.md": "a", "a\\b.md": "b"}), "two files called"),
    ],
    ids=["empty", "cut short", "too large", "bomb", "bzip2", "twins"],
)
def test_a_bad_zip_is_refused_with_its_cause(packed, cause):
    with pytest.raises(Refusal, match=cause):
        Upload(io.BytesIO(packed), "a.zip")


def test_too_many_files_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "FILES", 2)
    with pytest.raises(Refusal, match="An import can have at most"):
        upload_of({"a.md": "", "b.md": "", "c.md": ""})


def test_too_many_lines_in_all_the_files_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "LINES", 3)
    upload = upload_of({"a.md": "\n\n", "b.md": "\n\n"})
    upload.text("a.md")
    with pytest.raises(Refusal, match="lines of text"):
        upload.text("b.md")


def test_a_huge_list_of_files_is_refused_before_it_is_read():
    size = 9 * MEGABYTE
    ending = b"PK\x05\x06" + bytes(8) + size.to_bytes(4, "little") + bytes(6)
    with pytest.raises(Refusal, match="at most 10,000 files"):
        Upload(io.BytesIO(bytes(size) + ending), "a.zip")


def test_a_zip_that_understates_a_size_is_refused_without_being_unpacked():
    upload = Upload(io.BytesIO(with_stated_size(zipped({"a.png": bytes(20_000_000)}), 100)), "a.zip")
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match="damaged at “a"):
            upload.read("a.png", 1_000)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def chosen_together(files):
    """Return the upload that the page sends for several files."""
    return Upload(io.BytesIO(zipped(files, zipfile.ZIP_STORED)), "files.zip")


def test_zips_that_are_chosen_with_other_files_are_opened_but_no_deeper():
    vault = zipped({"V/a.md": "A", "old.zip": zipped({"b.md": "B"})})
    upload = chosen_together(
        {"vault.zip": vault, "x.zip": zipped({"posts.csv": "2"}), "posts.csv": "1", "F/c.zip": vault}
    )
    assert upload.paths == ["F/c.zip", "V/a.md", "old.zip", "posts.csv", "x/posts.csv"]
    assert [upload.text(path) for path in ("V/a.md", "posts.csv", "x/posts.csv")] == ["A", "1", "2"]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (zipped({"../b.md": "b"}), "leads out of it"),
        (zipped({"b.md": "b"})[:-30], "damaged or cut short"),
        (with_stated_size(zipped({"b.md": "b"}), 60 * MEGABYTE), "unpacks to 120 MB"),
        (zipped(dict.fromkeys("bcd", "")), "An import can have at most"),
    ],
    ids=["climbs out", "cut short", "too large together", "too many files together"],
)
def test_zips_that_are_chosen_together_share_the_limits(second, cause, monkeypatch):
    monkeypatch.setattr(limits, "FILES", 5)
    first = with_stated_size(zipped({"a.md": "a"}), 60 * MEGABYTE)
    with pytest.raises(Refusal, match=f"^b.zip: .*{cause}"):
        chosen_together({"a.zip": first, "b.zip": second})
