"""The manual's tables of pack keys say what the code does."""

import tomllib

import pytest

from tableside.content.packs import pack_kinds
from tableside.content.validation import Validator
from tableside.games import registry
from tests.manual import key_tables


@pytest.mark.parametrize("page", key_tables.PAGES, ids=lambda page: page.name)
def test_each_keys_type_limits_and_default_are_those_of_its_definition(page):
    assert page.read_text(encoding="utf-8") == key_tables.updated(page), "Run: python -m tests.manual.key_tables"


@pytest.mark.parametrize("game", ["2d6", "fellowship", "moonlands", "custom"])
def test_everything_that_a_pack_can_hold_has_a_table(game):
    kinds = list(pack_kinds(registry.game(game)).values())
    for kind in kinds:
        kinds += {*filter(None, map(key_tables.struct_in, key_tables.file_keys(kind)))} - {*kinds}
    assert [kind.__name__ for kind in kinds if kind not in key_tables.links()] == []


@pytest.mark.parametrize("game", ["2d6", "fellowship", "moonlands"])
def test_every_roll_number_and_value_that_a_pack_can_name_is_listed(game):
    names = registry.built_in_library(registry.game(game)).names(("rolls", "numbers", "values"))
    page = (key_tables.DOCS / f"keys-{game}.md").read_text(encoding="utf-8")
    # The page for all games explains @result.
    assert [name for name in names if f"`{name}`" not in page] == ["result"]


def test_each_key_has_a_meaning_and_a_valid_example():
    validator, count = Validator(""), 0
    for _, table in key_tables.tables():
        kinds = map(key_tables.kind_at, table["paths"].split(", "))
        keys = {key.name: key for kind in kinds for key in key_tables.file_keys(kind)}
        for name, (meaning, example) in key_tables.written_cells(table).items():
            place, count = f"{table['paths']}.{name}", count + 1
            assert meaning, f"{place} needs a meaning."
            assert example, f"{place} needs an example."
            validator.validate_as(tomllib.loads(f"value = {example.strip('`')}")["value"], keys[name].type, place)
    assert validator.faults == []
    assert count > 250
