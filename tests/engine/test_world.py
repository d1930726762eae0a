import msgspec
import pytest

from tableside.engine.errors import Gone, NewerFormat
from tableside.engine.formats import JsonFormat
from tests.engine.toy import Knight, Lists


def knights(*names):
    world = Lists()
    return world, [world.add(Knight(name=name)) for name in names]


def test_a_character_is_found_however_the_list_has_changed():
    world, (kay, bors, tor) = knights("Kay", "Bors", "Tor")
    assert world.character(tor.id) is tor
    world.characters.reverse()
    assert [world.character(one.id) for one in (kay, bors, tor)] == [kay, bors, tor]
    world.characters = [bors]
    assert (world.find(tor.id), world.find(kay.id), world.find(None), world.find(bors.id)) == (None, None, None, bors)
    with pytest.raises(Gone):
        world.character(kay.id)


def test_what_is_derived_is_kept_only_while_the_world_is_unchanging_and_is_never_stored():
    world, (kay, bors) = knights("Kay", "Bors")
    stored = msgspec.json.encode(world)
    with world.read_only():
        with world.read_only():
            first = world.unhidden()
        assert (world.unhidden() is first, world.find(bors.id), msgspec.json.encode(world)) == (True, bors, stored)
        world.allow_change()
        kay.visibility = "hidden"
        assert world.unhidden() == [bors]


def test_a_namesake_is_numbered_but_not_for_a_hidden_one():
    world, (_, second) = knights("Kay", "Kay")
    world.add(Knight(name="Tor", visibility="hidden"))
    assert (second.name, world.add(Knight(name="Tor")).name) == ("Kay 2", "Tor")


class Purse(msgspec.Struct):
    pence: int


def test_a_stored_shape_goes_through_each_upgrade_that_it_has_missed():
    upgrades = [
        lambda old: old.update(shillings=old.pop("pounds") * 20),
        lambda old: old.update(pence=old.pop("shillings") * 12),
    ]
    purses = JsonFormat("purse", Purse, upgrades)
    stored = ['{"pounds": 1}', '{"version": 2, "shillings": 20}', purses.dump(Purse(240))]
    assert [purses.load(one) for one in stored] == [Purse(240)] * 3
    with pytest.raises(NewerFormat, match="This purse was saved by a newer release"):
        JsonFormat("purse", Purse, upgrades[:1]).load(stored[-1])


def test_what_would_not_load_is_not_stored():
    with pytest.raises(msgspec.ValidationError):
        JsonFormat("purse", Purse).round_trip(Purse(0.5))
