"""The actions that every table has, whatever its game, and the order in which the page lists their groups."""

from tableside.engine.actions import Action, actions_in
from tableside.engine.log import ANSWER, IMPORTED_POST
from tableside.tables.commands.command import TableForm
from tableside.tables.devices import device_actions
from tableside.tables.discord import actions as discord_actions
from tableside.tables.history import rerolls, undo
from tableside.tables.imports import import_actions
from tableside.tables.notifications import contact_actions, push_actions
from tableside.tables.packs import pack_actions, saving_actions, table_pasting, workshop_actions
from tableside.tables.people import actions as people_actions
from tableside.tables.prep import image_actions, opening, page_actions, page_sharing, scene_actions
from tableside.tables.safety import safety_actions
from tableside.tables.seats import seat_actions
from tableside.tables.settings import first_steps, settings_actions
from tableside.tables.story import posts, summaries
from tableside.tables.threads import sharing, thread_actions
from tableside.tables.waiting import pace_actions, quiet_actions

TABLE_ACTIONS: dict[str, Action[TableForm]] = actions_in(
    [
        *(posts, summaries, people_actions, thread_actions, sharing),
        *(page_actions, page_sharing, image_actions, opening, scene_actions),
        *(undo, rerolls, seat_actions, pace_actions, contact_actions, push_actions),
        *(pack_actions, saving_actions, workshop_actions),
        *(table_pasting, quiet_actions, settings_actions, first_steps, safety_actions, import_actions, device_actions),
        discord_actions,
    ]
)


GROUPS_LISTED_LAST = (
    "NPCs",
    "Story",
    scene_actions.GROUP,
    "Threads",
    image_actions.GROUP,
    workshop_actions.GROUP,
    "Characters",
    "Dice",
    "Corrections",
)


RESERVED_IDS = frozenset({*TABLE_ACTIONS, ANSWER, IMPORTED_POST})
