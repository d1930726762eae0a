"""Arguments that a release accepted are still accepted, at the same moment of play."""

import io
import json
import lzma
from functools import cache

import pytest

from tests.frozen.freeze_forms import promise
from tests.frozen.test_formats import TABLES
from tests.support.table import in_memory

pytestmark = pytest.mark.long


@cache
def witnesses(folder):
    return json.loads(lzma.decompress((folder / "forms.json.xz").read_bytes()))


@pytest.mark.parametrize(("folder", "game"), TABLES)
def test_every_field_is_still_taken(folder, game):
    tables, taken = in_memory(), set()
    tables.server.can_email = True

    @cache
    def imported(number):
        return tables.import_table(io.BytesIO(witnesses(folder)["tables"][number].encode()))

    @cache
    def token(number, seat):
        table = imported(number)
        return (
            table.token
            if seat == "s1"
            else tables.submit(table.id, table.token, seat, "replace_link", {"seat": seat}).token
        )

    for case in (case for case in witnesses(folder)["cases"] if case["game"] == game):
        reader = tables.seat(imported(case["table"]).id, token(case["table"], case["seat"]))
        shown = reader.preview(case["action"], case["args"])
        assert shown.problems == [], case
        taken |= {promise(game, case["form"], field.name) for field in shown.fields}
    promised = {line for line in (folder / "forms.txt").read_text().splitlines() if line.startswith(f"{game} ")}
    assert promised - taken == set()
