"""A file is read as Unicode or refused. Its encoding is never guessed."""

import pytest

from tableside.content.files import BadFile, decode

TEXT = 'game = "2d6"\nname = "Wood"\ntext = "{}"\n'


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (TEXT.format("Волк").encode("cp1251"), 3),
        (TEXT.format("Bête").encode("cp1252"), 3),
        (TEXT.format("狼").encode("shift_jis"), 3),
        (TEXT.format("Bête").encode() + b"# caf\xe9", 4),
        (TEXT.format("Bête").encode("utf-8-sig") + b"\xe9", 4),
        (TEXT.format("Bête").replace("\n", "\r").encode("mac_roman"), 3),
        (TEXT.format("Bête").replace("\n", "\r\n").encode("cp1252"), 3),
        (TEXT.format("Bête").encode("utf-16") + b"x", 4),
        (TEXT.format("Wolf").encode("utf-16-le"), 1),
        (TEXT.format("Wolf").encode("utf-32"), 1),
    ],
)
def test_any_other_encoding_is_refused_with_the_line_and_how_to_save_it(data, line):
    with pytest.raises(BadFile) as raised:
        decode(data, "my.toml")
    assert f"line {line} cannot be read" in raised.value.message
    assert "set the encoding to UTF-8" in raised.value.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_names_the_encoding_and_is_left_out(encoding):
    text = TEXT.format("Волк, Bête, 狼, 🐺")
    assert decode(f"\ufeff{text}".encode(encoding), "my.toml") == text
