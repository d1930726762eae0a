"""A library caches its descriptions of entries."""

from tableside.engine.library import Library
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.secret_wording import for_the_gm


def test_a_copy_of_an_entry_is_described_as_it_is_now():
    library, move = Library(), OwnMove(name="Shove", text="Push them.", cost={"Luck": 1})
    assert "1 Luck" in library.describe(move)
    move.cost["Luck"] = 2
    assert "2 Luck" in library.describe(move)


def test_the_gms_description_is_not_reused_for_players():
    library = Library([OwnCounter(name="Doom", secret=True)])
    move = OwnMove(name="Shove", text="Push them.", dice="1d6+@Doom")
    assert "Doom" in library.once(for_the_gm).describe(move)
    assert "Doom" not in library.describe(move)
