"""The people that one seat can read of a table."""

from datetime import datetime
from functools import cached_property
from random import Random

from msgspec import Struct, structs

from tableside.engine import views
from tableside.engine.faces import Face
from tableside.engine.log import Entry
from tableside.engine.play import Play
from tableside.engine.seats import Seat
from tableside.engine.sheets import Sheet
from tableside.engine.text import is_storable
from tableside.engine.throws import DiceRoller
from tableside.tables.errors import NotFound
from tableside.tables.people import arrivals, known, sheets, speakers
from tableside.tables.people.known import Known
from tableside.tables.people.types import Look, Voice
from tableside.tables.persistence.draft import TableDraft, as_datetime
from tableside.tables.prep import pages
from tableside.tables.story import log
from tableside.tables.story.search import matches_query
from tableside.tables.threads import threads

_MAX_OTHER_PAGES = 10


class LastSeen(Struct, omit_defaults=True):
    """Where a seat last saw or heard someone: a scene's title, its thread, the time, and the post if it was one."""

    scene: str
    thread: str
    at: datetime
    seq: int = 0


class PersonSummary(Struct, kw_only=True, omit_defaults=True):
    """A person in the list. `on_stage` says that the seat can see them in a scene now. Only the GM gets `notes`."""

    id: str
    name: str
    about: str
    face: Face
    on_stage: bool
    has_sheet: bool
    last_seen: LastSeen | None
    notes: str = ""
    hidden: bool = False
    hero: bool = False

    @property
    def place(self) -> str:
        """The heading that they are listed under. It is empty for someone who has only ever been a name."""
        return "On stage" if self.on_stage else "Off stage" if self.has_sheet else ""


class OtherPage(Struct):
    """A further page that has a person's name. `by` is the name of the seat that gave it that name."""

    id: str
    title: str
    by: str


class PersonView(PersonSummary, kw_only=True):
    """A person, with the id of the page that has their name. A player gets their `sheet` only if they are on stage."""

    page: str | None
    other_pages: list[OtherPage]
    sheet: Sheet | None


class Speaker(Struct, kw_only=True):
    """What a seat can learn about a name that belongs to none of the people whom it knows."""

    name: str
    face: Face | None
    last_seen: LastSeen | None
    page: str | None
    other_pages: list[OtherPage]


class PeopleReader:
    """Reads people for a `SeatReader`. Someone whom the seat has not met is treated as missing."""

    def __init__(self, table: TableDraft, seat: Seat) -> None:
        self._table = table
        self._seat = seat

    def all(self, query: str = "") -> list[PersonSummary]:
        """Return the NPCs that this seat knows of, sorted by name.

        With a `query`, a name, a description or the GM's notes must hold its words and "quoted phrases".
        """
        people = [one for one in known.everyone(self._table, self._seat) if not one.is_hero]
        if query.strip():
            people = [one for one in people if matches_query(self._words(one), query)]
        return self._summaries(people)

    def names(self) -> list[str]:
        """Return the names of everyone whom this seat knows of, including heroes, in order and without repeats."""
        return list(dict.fromkeys(one.name for one in known.everyone(self._table, self._seat)))

    def person(self, named: str) -> PersonView:
        """Return the person or hero with this id, or this present or former name. Among namesakes, one on stage wins.

        Raises `NotFound` if the seat knows nobody like that, or `Refusal` if their imported sheet is damaged.
        """
        found = known.find(self._table, self._seat, [named]).get(named) if is_storable(named) else None
        if not found:
            raise NotFound("You have not met anyone by that name.")
        person = found[0]
        page, others = self._pages_called([person.name, *sorted(person.former_names)])
        summary = structs.asdict(self._summaries([person])[0])
        return PersonView(**summary, page=page, other_pages=others, sheet=self._sheet_of(person))

    def called(self, names: list[str]) -> PersonSummary | None:
        """Return the person or hero whom this seat knows by the first of these names that fits anyone, or None."""
        found = next(iter(known.find(self._table, self._seat, names).values()), None)
        return self._summaries(found[:1])[0] if found else None

    def speaker(self, name: str) -> Speaker:
        """Return the face and place of the latest post under a name that this seat can read, and the name's pages.

        These are empty for a name that nobody has used. Raises `NotFound` only for a blank or unstorable name.
        """
        if not (name.strip() and is_storable(name)):
            raise NotFound("You have not met anyone by that name.")
        heard = known.latest_posts(self._table, self._seat, [Voice(name=name, look=Look.plain(name))])
        post = heard[0][1] if heard else None
        face, last_seen = (post.face, self._place_of(post)) if post else (None, None)
        page, others = self._pages_called([name])
        return Speaker(name=name, face=face, last_seen=last_seen, page=page, other_pages=others)

    def recent_speakers(self) -> list[Look]:
        """Return the people whom the GM has lately posted as, latest first. For a player, it is empty."""
        return speakers.recent_speakers(self._table) if self._seat.gm else []

    def present_face(self, entry: Entry) -> Face | None:
        """Return the face that the speaker of a post has now, if they are one of the table's people."""
        return speakers.present_face(self._table, entry)

    def _notes(self, person: Known) -> str:
        """Return the GM's notes on a person. For a player, this is always ""."""
        if not self._seat.gm:
            return ""
        return person.character.notes if person.character else person.record.now.notes if person.record else ""

    def _words(self, person: Known) -> str:
        """Return the text that a search matches: the names that the seat knows, the description and `_notes`."""
        return "\n".join([person.name, *person.former_names, person.look.about, self._notes(person)])

    def _summaries(self, people: list[Known]) -> list[PersonSummary]:
        """Return each person's summary for this seat, in order. It reads their latest posts, for `last_seen`."""
        voices = [voice for person in people if not person.character for voice in person.voices]
        posts = {id(voice): post for voice, post in known.latest_posts(self._table, self._seat, voices)}
        return [
            PersonSummary(
                id=one.id,
                name=one.name,
                about=one.look.about,
                face=one.look.face,
                on_stage=one.character is not None,
                has_sheet=one.has_sheet,
                last_seen=self._last_seen(one, [posts[id(voice)] for voice in one.voices if id(voice) in posts]),
                notes=self._notes(one),
                hidden=one.character is not None and one.character.is_hidden,
                hero=one.is_hero,
            )
            for one in people
        ]

    def _last_seen(self, person: Known, posts: list[Entry]) -> LastSeen | None:
        """Return a person's scene if the seat can see them now, or else the latest of its sighting and these posts.

        It is None for a hero in a scene that the seat cannot read, and for someone whom it has neither seen nor heard.
        """
        table, world = self._table, self._table.state.world
        if person.character:
            if not table.context(self._seat).may_know(thread := world.scene_of(person.character)):
                return None
            with world.in_scene(thread):
                title = world.scene_name() or threads.title_of(table, threads.by_id(table, thread))
            return LastSeen(title, thread, as_datetime(table.now))
        places = [self._place_of(post) for post in posts]
        if sighting := person.sighting:
            places.insert(0, LastSeen(sighting.scene, sighting.thread, sighting.at))
        return max(places, key=lambda place: place.at, default=None)

    def _place_of(self, post: Entry) -> LastSeen:
        """Return where a post was made: in the scene that had last begun in its thread, or else in that thread."""
        begun = (one for one in self._scene_starts if one.thread == post.thread and one.seq <= post.seq)
        title = next((one.scene_title for one in begun), None) or self._thread_titles.get(post.thread, threads.UNTITLED)
        return LastSeen(title, post.thread, post.at, post.seq)

    @cached_property
    def _scene_starts(self) -> list[Entry]:
        """The entries that this seat can read and that start a scene, newest first."""
        return [entry for entry in reversed(log.chapters(self._table, self._seat)) if entry.scene_title]

    @cached_property
    def _thread_titles(self) -> dict[str, str]:
        """The titles that have been given to the threads that this seat can read, by id."""
        readable = threads.known_to(self._table, self._seat, whole=True)
        return {one.id: threads.title_for(self._table, one, self._seat) for one in readable if one.title}

    def _pages_called(self, names: list[str]) -> tuple[str | None, list[OtherPage]]:
        """Return the id of the main page that has one of these names, or None, and the other such pages."""
        found, name_of = pages.about(self._table, self._seat, names), self._table.meta.name_of
        others = [OtherPage(page.id, page.title, name_of(by)) for page, by in found[1 : 1 + _MAX_OTHER_PAGES]]
        return found[0][0].id if found else None, others

    def _sheet_of(self, person: Known) -> Sheet | None:
        """Return a person's sheet if they are on stage. The GM also gets one that is off stage, with no buttons."""
        table = self._table
        if person.character:
            context = table.context(self._seat)
            with context.world.read_only():
                return views.sheet_of(context, person.id)
        if not (self._seat.gm and person.record and person.has_sheet):
            return None
        arrivals.check_imported_sheet(table, person.record)
        context = table.context(self._seat, table.game.load(table.stored_state))
        departure = sheets.departure_of(table.game, context.world, person.record)
        assert departure is not None
        context.world.characters.append(departure.character)
        context.world.private_text += departure.private_text
        table.game.content_rules.refit(Play(context, DiceRoller(Random(0).randint)), ())
        sheet = views.sheet_of(context, person.id)
        assert sheet is not None
        sheet.more = []
        for part in sheet.walk():
            part.offers = []
        return sheet
