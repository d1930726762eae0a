"""A table to play at in tests. Every command goes through the real service, and so through the stored form."""

import io
from contextlib import ExitStack
from functools import cached_property
from uuid import uuid4

import pytest
from msgspec import structs

from tableside.dice import Faces
from tableside.engine.errors import Refusal
from tableside.render.story import roll_in_words
from tests.support.databases import tables_in_memory


class Clock:
    def __init__(self):
        self.now = 1_800_000_000.0

    def __call__(self):
        return self.now


class Player:
    def __init__(self, table, id, token, name):
        self.table, self.id, self.token, self.name = table, id, token, name

    def send(self, action, args):
        return self.table.tables.submit(self.table.id, self.token, uuid4().hex, action, args)

    def do(self, action, /, dice=(), **args):
        """Act with exactly these dice, and give what this seat is told."""
        script = self.table.tables.dice
        if isinstance(script, Faces):
            script.left.clear()
            script.left.extend(dice)
        receipt = self.send(action, args)
        if isinstance(script, Faces):
            script.finish()
        return "\n".join(told(entry) for entry in self.log(receipt.seq - 1))

    def move(self, name, /, dice=(), **args):
        return self.do("own_move", dice, move=name, **args)

    def answer(self, title="", /, dice=(), **args):
        return self.do("answer", dice, question=self.question(title).id, **args)

    def refused(self, action, /, **args):
        """The refusal that an action meets, having checked that it changed nothing."""
        before = self.table.stored()
        with pytest.raises(Refusal) as raised:
            self.send(action, args)
        assert self.table.stored() == before
        return raised.value

    def view(self, thread=None):
        return self.reader().in_thread(thread).view()

    def overview(self, thread=None):
        """The view without its two slow parts, which are the list of actions and the inside of each sheet."""
        return self.reader().in_thread(thread).overview()

    def threads(self):
        return [thread.title for thread in self.reader().threads()]

    def log(self, after=0, thread=None):
        entries, reader = [], self.reader().in_thread(thread)
        while page := reader.log(entries[-1].seq if entries else after, 500):
            entries += page
        return entries

    def story(self, thread=None):
        return "\n".join(map(told, self.log(thread=thread)))

    def reader(self):
        return self.table.reader_for(self.token)

    def character_file(self, id):
        return self.reader().character_file(id)[1].decode()

    def lore(self):
        return {topic: [line.text for _, line in lines] for topic, lines in self.reader().lore().items()}

    def preview(self, action, /, **args):
        return self.reader().preview(action, args)

    def odds(self, action, /, **args):
        return {chance.name: chance.exactly for chance in self.preview(action, **args).odds}

    def field(self, action, name, /, **args):
        return next(field for field in self.preview(action, **args).fields if field.name == name)

    def choices(self, action, name, /, **args):
        return [choice.label for choice in self.field(action, name, **args).choices if not choice.why_not]

    def question(self, title=""):
        found = [question for question in self.overview().questions if title in question.title]
        assert found, f"{self.name} is not asked “{title}”, but {[q.title for q in self.view().questions]}"
        return found[0]

    def foretold(self, title="", /, **args):
        """What an answer says that it will do, followed by its warnings."""
        shown = self.preview("answer", question=self.question(title).id, **args)
        return " ".join([shown.outcome, *shown.warnings])

    def asked(self):
        return [question.title for question in self.overview().questions if question.mine]

    def sheet(self, name):
        reader = self.reader()
        return whole_sheet(reader, next(sheet for sheet in reader.overview().sheets if sheet.name == name))

    def part(self, name, label):
        return next(part for part in self.sheet(name).parts if part.label == label)

    def value(self, name, label):
        part = self.part(name, label)
        return part.filled if hasattr(part, "filled") else part.value

    def rows(self, name, label):
        return [row.label for row in self.part(name, label).rows]

    def panel(self, label, thread=None):
        return next(panel for panel in self.overview(thread).panels if label in panel.label)

    def actions(self):
        return self.reader().actions()

    def why_not(self, action):
        return next(one.why_not for one in self.actions() if one.id == action)


class LazyView:
    """A seat's view, whose parts are built only if they are read."""

    def __init__(self, reader):
        self._reader = reader

    def __getattr__(self, name):
        return getattr(self._overview, name)

    @cached_property
    def _overview(self):
        return self._reader.overview()

    @cached_property
    def sheets(self):
        return [whole_sheet(self._reader, summary) for summary in self._overview.sheets]

    @cached_property
    def actions(self):
        return self._reader.actions()


class SharedReading:
    """One reading of each revision of a table in memory, which all of its readers share, as its open pages do.

    A random walk reads each revision many times, and would spend a tenth of its time working the same things out.
    """

    def __init__(self, tables):
        self._tables, self._snapshot, self._open = tables, None, ExitStack()

    def reader_for(self, id, token):
        latest = self._tables._storage._cache.get(id)
        if latest is None or latest is not self._snapshot:
            self._open.close()
            self._snapshot, self._read = latest, self._open.enter_context(self._tables.reading(id))
        return self._read(token)


class GameTable:
    _shared = None

    def __init__(self, tables, game, example=False, name="The test table", **start):
        self.tables, self.game = tables, game
        created = tables.create(game, name, example, **start)
        self.id, self.invite = created.id, created.invite
        self.gm = Player(self, "s1", created.token, "GM")
        self.players = []
        for seat in self.gm.overview().seats[1:]:
            token = self.gm.send("replace_link", {"seat": seat.id}).token
            self.players.append(Player(self, seat.id, token, seat.name))

    def join(self, name):
        seated = self.tables.join(self.id, self.invite, name)
        self.players.append(Player(self, seated.seat, seated.token, name))
        return self.players[-1]

    def share_readings(self):
        """From now on, let readers share their work. Nothing that is read may then be changed."""
        self._shared = SharedReading(self.tables)

    def reader_for(self, token):
        return self._shared.reader_for(self.id, token) if self._shared else self.tables.seat(self.id, token)

    def opened(self):
        """The table from the inside, with every secret."""
        return self.gm.reader()._table if self._shared else self.tables._storage.read(self.id)

    def stored(self):
        """Its row, read afresh from the database."""
        return self.opened().rows.table()[0]

    def exported(self):
        file = io.BytesIO()
        self.tables.export(self.id, file)
        return file.getvalue()

    def move_house(self, on_arrival=lambda: None):
        """Export the table, and go on at the imported copy. `on_arrival` is called before any command changes it."""
        created = self.tables.import_table(io.BytesIO(self.exported()))
        self.id, self.invite, self.gm.token = created.id, created.invite, created.token
        on_arrival()
        for player in self.players:
            player.token = self.gm.send("replace_link", {"seat": player.id}).token

    @property
    def world(self):
        return self.opened().state.world

    def character(self, name):
        return next(character for character in self.world.everyone() if character.name == name)

    def waiting(self):
        return [one.title for one in self.gm.reader().waiting()]


def whole_sheet(reader, summary):
    """Add its inside to a sheet from an overview, so that it is the sheet that the full view has."""
    whole = reader.sheet(summary.id)
    return structs.replace(summary, parts=whole.parts, more=whole.more)


def told(entry):
    lines = [roll_in_words(line.roll) if line.roll else line.text for line in entry.lines]
    return "\n".join([entry.post.text, *lines] if entry.post else lines)


def in_memory(dice=None):
    return tables_in_memory(dice or Faces(), Clock())
