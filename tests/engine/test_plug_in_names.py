"""What the engine adds to `World` and `Game` must not get in the way of a plug-in that was written before it."""

from tableside import Character, Counter, Game, Sheet, World, action
from tableside.games import registry
from tests.support.table import GameTable, in_memory


class Casino(World[Character], kw_only=True):
    library: list[str] = []
    called: bool = False

    def remember(self, book):
        self.library.append(book)


@action("Call")
def call(form):
    """See their bet."""
    play = form.done()
    play.world.add(Character(name="Ada", hero=True))
    play.world.called = True
    play.world.remember("Odds")
    play.say("Called.")


class Poker(Game[Casino]):
    name = "Poker"
    world = Casino
    summary = "Cards."
    terms = "Table stakes."
    turns = rerolls = gaps = losses = extend = 3

    def sheet(self, sitting, character):
        return Sheet(brief=[Counter("Books", len(sitting.world.library))], parts=[])


def test_a_plug_in_can_use_plain_words_for_its_own_things(monkeypatch):
    game = Poker("poker")
    game.actions["call"] = call
    game.add_extension(registry.SHARED)
    monkeypatch.setattr(registry, "game", lambda id: game)
    t = GameTable(in_memory(), "poker")
    assert t.gm.do("call") == "Called."
    assert (t.world.library, t.world.called, t.gm.reader().overview().sheets[0].brief[0].value) == (["Odds"], True, 1)
