"""The actions for lines and veils, and for pausing the game. Those that a player can take are anonymous."""

from tableside.engine.actions import action
from tableside.engine.text import counted, fold
from tableside.tables.commands.command import TableForm
from tableside.tables.notifications import outbox
from tableside.tables.safety.types import MAX_SUBJECTS, AvoidedSubject, SubjectKind
from tableside.tables.seats.types import GM
from tableside.tables.waiting.deadlines import set_paused
from tableside.tables.waiting.types import SafetyPause

_KINDS: dict[SubjectKind, str] = {
    "line": "A line: keep it out of the story",
    "veil": "A veil: it can happen, but only off screen",
}


@action("Pause the game", icon="circle-pause", anonymous=True, keywords="safety x-card stop break uncomfortable")
def safety_pause(form: TableForm) -> None:
    """Every screen shows that someone has asked for a pause, and deadlines stop until the GM resumes.

    Nobody is told who asked, and you do not have to give a reason.
    """
    pace = form.meta.pace
    if pace.safety_pause:
        form.note("The game is already paused.")
    form.button = "Pause"
    command = form.done()
    if pace.safety_pause:
        command.is_logged = False
        return
    was_paused = pace.paused_at is not None
    set_paused(form.table, True)
    pace.safety_pause = SafetyPause(keeps_deadlines_paused=was_paused)
    command.say("Someone has asked for a pause.")
    outbox.add(form.table, "pause", [GM], "", is_public=True)


@action("Resume the game", who="gm", icon="circle-play", keywords="safety unpause continue")
def safety_resume(form: TableForm) -> None:
    """End the pause that someone asked for. Check first that everyone is ready to go on."""
    pace = form.meta.pace
    pause = pace.safety_pause or form.refuse("Nobody has asked for a pause.")
    if pause.keeps_deadlines_paused and pace.kind != "none":
        form.note("The deadlines stay paused, as they were before. You can resume them in Settings.")
    form.button = "Resume"
    form.done().say("The pause is over.")
    pace.safety_pause = None
    set_paused(form.table, pause.keeps_deadlines_paused)


@action("Add a line or a veil", icon="shield", anonymous=True, keywords="safety avoid subject topic limits")
def avoid_subject(form: TableForm) -> None:
    """Name a subject that you want this table to avoid. Everyone reads it, but nobody is told who added it."""
    subject = form.text("subject", "Subject", help="For example: Harm to children")
    kind = form.choose("kind", "How to treat it", _KINDS, "line")
    listed = form.meta.lines_and_veils
    same = next((one for one in listed if fold(one.subject) == fold(subject)), None)
    # A veil can become a line, but nobody can weaken someone else's line.
    is_covered = same is not None and same.kind in ("line", kind)
    if same and is_covered:
        form.note(f"That is already a {same.kind} at this table.")
    elif not same and len(listed) >= MAX_SUBJECTS:
        form.refuse(f"A table can list at most {MAX_SUBJECTS} subjects. Ask the GM to remove some.")
    form.button = "Add"
    command = form.done()
    if is_covered:
        command.is_logged = False
        return
    # The list is sorted, so that it does not tell in which order people added to it.
    added = [*(one for one in listed if one is not same), AvoidedSubject(subject, kind)]
    form.meta.lines_and_veils = sorted(added, key=lambda one: fold(one.subject))
    command.say(f"Someone has added a {kind}. Read it under “Lines and veils”.")


@action("Remove lines or veils", who="gm", icon="shield-off", searchable=False)
def stop_avoiding(form: TableForm) -> None:
    """The story says that you have removed something from the list. Ask the group first."""
    subjects = [one.subject for one in form.meta.lines_and_veils] or form.refuse("There are no lines or veils.")
    removed = form.picks("subjects", "Subjects", subjects, least=1)
    form.button = "Remove"
    form.done().say(f"{form.seat.name} has removed {counted(len(removed), 'subject')} from the lines and veils.")
    form.meta.lines_and_veils = [one for one in form.meta.lines_and_veils if one.subject not in removed]
