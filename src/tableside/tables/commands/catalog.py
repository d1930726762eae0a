"""The actions that every table has, whatever its game, and the order in which the page lists their groups."""

from tableside.engine.actions import Action, actions_in
from tableside.engine.log import ANSWER
from tableside.tables.commands.command import TableForm
from tableside.tables.history import rerolls, undo
from tableside.tables.notices import actions as contacts
from tableside.tables.packs import actions as pack_actions
from tableside.tables.packs import workshop_actions as workshop
from tableside.tables.prep import image_actions as images
from tableside.tables.prep import opening
from tableside.tables.prep import page_actions as pages
from tableside.tables.prep import scene_actions as prepared
from tableside.tables.seats import actions as seat_actions
from tableside.tables.settings import actions as settings
from tableside.tables.story import posts, voices
from tableside.tables.threads import actions as thread_actions
from tableside.tables.threads import sharing
from tableside.tables.waiting import actions as pace

TABLE_ACTIONS: dict[str, Action[TableForm]] = actions_in(
    [
        *(posts, voices, thread_actions, sharing, pages, images, opening, prepared),
        *(undo, rerolls, seat_actions, pace, contacts, pack_actions, workshop, settings),
    ]
)


GROUPS_LISTED_LAST = (
    "Cast",
    "Story",
    prepared.GROUP,
    "Threads",
    images.GROUP,
    workshop.GROUP,
    "Characters",
    "Dice",
    "Put things right",
)


RESERVED_IDS = frozenset({*TABLE_ACTIONS, ANSWER})
