"""What one seat sees of a game. Only what is put here on purpose ever leaves the server."""

from msgspec import Struct

from tableside.engine.actions import Action, ActionSpec, Preview, describe, fill, sent_as, why_unavailable
from tableside.engine.fields import Args, Mode
from tableside.engine.forms import Form
from tableside.engine.runner import answer_form
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Offer, Panel, Part, Sheet, Text
from tableside.engine.steps import Ask, Open
from tableside.engine.text import listed, sentence
from tableside.engine.world import VISIBILITIES, Character, W

ELSEWHERE = "Elsewhere"


class ActionListing(Struct):
    """An action in a seat's list. `why_not` says why it cannot be taken just now."""

    id: str
    name: str
    group: str
    help: str
    why_not: str | None
    icon: str = ""
    searchable: bool = True
    keywords: str = ""
    shortcuts: list[Offer] = []

    @classmethod
    def of(cls, action: ActionSpec, why_not: str | None) -> "ActionListing":
        """List an action, with the reason why it is unavailable if there is one."""
        return cls(
            action.id, action.name, action.group, action.help, why_not, action.icon, action.searchable, action.keywords
        )


def _help_for(context: SeatContext[W], action: ActionSpec) -> str:
    """Return an action's help, in the table's own words if its content has any."""
    own = context.library.once(context.game.content_rules.reworded_actions).get(action.name)
    return own.help if own else action.help


def listed_action(context: SeatContext[W], action: Action[Form[W]]) -> ActionListing:
    """Return a game's action as the seat's list shows it, with the reason if it is unavailable.

    It does not check whether the action is for this seat, so ask `action.is_for` first.
    """
    shown = ActionListing.of(action, why_unavailable(form := Form(context, {}, "probe"), action.run))
    shown.id, shown.help = sent_as(action.id, context.reserved_ids), _help_for(context, action)
    shown.shortcuts = [Offer(label, shown.id, {**args}) for label, args in form.shortcuts.items()]
    return context.reveal(shown)


def preview_action(context: SeatContext[W], action: Action[Form[W]], args: Args, mode: Mode) -> Preview:
    """Return an action's form, filled in as far as `args` go. `Mode` explains the ways to fill it in.

    Raises `NotYours` if this seat may not take the action.
    """
    action.check_seat(context.seat)
    form = Form(context, args, mode)
    fill(form, action.run)
    return _described(form, action.name, _help_for(context, action), action.rule)


def preview_answer(context: SeatContext[W], action: Open, ask: Ask, args: Args, mode: Mode) -> Preview:
    """Return a question's form, filled in as far as `args` go. This makes the question's scene the present one.

    It does not check that this seat may know of the question or answer it, which `runner.find_question` does.
    """
    context.world.switch_scene(action.thread)
    form = Form(context, args, mode, waiting=action)
    fill(form, answer_form(context, action))
    form.button = form.button or "Answer"
    text = f"Back in {action.back_in}. {ask.text}".strip() if action.back_in else ask.text
    form.gm_only |= action.secret
    form.readers &= action.readers
    shown = _described(form, ask.title, text, ask.rule)
    shown.question, shown.outcome = action.question, shown.outcome or _recap(shown)
    return shown


def _described(form: Form[W], title: str, help: str, rule: str) -> Preview:
    """Build the preview of a game's form that has been filled in, with its odds, speaker and readers.

    The private text that the seat may read is filled in, and the rest is veiled.
    """
    shown = describe(form, title, help, rule, form.chances())
    shown.voice = form.speaker.name if form.speaker else ""
    shown.rolls, shown.against_party = form.rolls, form.is_against_party()
    shown.readers = form.readers
    return form.context.reveal(shown)


def _recap(shown: Preview) -> str:
    """Sum up a form in words, for a question that does not say what its answer will do.

    It lists the choices, the ticked boxes and what is still missing. With none of those, it gives the button's label.
    """
    said = []
    for field in shown.fields:
        values = field.value if isinstance(field.value, list) else [field.value]
        if field.kind in ("pick", "picks") and (labels := [one.label for one in field.choices if one.value in values]):
            said.append(f"{field.label.removesuffix('?')}: {listed(labels)}")
        elif field.kind == "flag" and field.value:
            said.append(field.label)
    said += [problem.message for problem in shown.problems if problem.missing]
    return " ".join(map(sentence, said or [shown.button]))


def sheets(context: SeatContext[W], *, whole: bool = True) -> list[Sheet]:
    """Return the sheets of all the characters that the seat may know of. A follower comes after their leader.

    Unless `whole` is set, they are only summaries. Characters in other scenes are marked as elsewhere, and a hero in a
    scene that the seat cannot read has only a name and a face.
    """
    world, shown = context.world, []
    here = world.thread_id
    for id in context.readable_scenes():
        with world.in_scene(id):
            cast = [_sheet_here(context, character, whole) for character in world.seen_by(context.seat)]
        for sheet in cast if id != here else ():
            sheet.absent = ELSEWHERE
        shown += cast
    shown += [
        _name_only(context, hero) for hero in world.heroes_anywhere() if not context.may_know(world.scene_of(hero))
    ]
    places = {sheet.id: at for at, sheet in enumerate(shown)}
    return sorted(shown, key=lambda sheet: places.get(sheet.follows, places[sheet.id]))


def sheet_of(context: SeatContext[W], id: str) -> Sheet | None:
    """Return what the seat may see of one character's sheet, or None if it knows of no such character.

    A hero in a scene that the seat cannot read has only a name and a face.
    """
    world = context.world
    if (character := world.find(id)) is None or not context.may_know(character):
        return None
    if not context.may_know(world.scene_of(character)):
        return _name_only(context, character)
    with world.in_scene(world.scene_of(character)):
        return _sheet_here(context, character, whole=True)


def _name_only(context: SeatContext[W], hero: Character) -> Sheet:
    """Return a sheet with only a hero's name and face, for a hero in a private scene that this seat cannot read."""
    player = context.world.player_of(hero)
    return Sheet(
        id=hero.id,
        name=hero.name,
        group=ELSEWHERE,
        absent=ELSEWHERE,
        subtitle="In a private scene",
        player=context.seat_name(player) if player else "",
        face=context.world.face_of(hero),
    )


def _sheet_here(context: SeatContext[W], character: Character, whole: bool) -> Sheet:
    """Return what the seat may see of a character in the present scene, with the buttons that it may press.

    Unless it is `whole`, it is only a summary. A player gets no numbers for a character who is not fully shown. The
    caller must check that the seat may know of the character.
    """
    seat, world, id = context.seat, context.world, character.id
    sheet = (context.game.sheet if whole else context.game.sheet_summary)(context, character)
    if character.visibility != "shown":
        if seat.gm:
            sheet.tags.append(VISIBILITIES[character.visibility].lower())
        else:
            sheet = Sheet(
                group=sheet.group,
                tags=sheet.tags,
                offers=sheet.offers,
                brief=sheet.public,
                follows=sheet.follows,
                absent=sheet.absent,
                is_out=sheet.is_out,
            )
    if character.is_hidden:
        sheet.offers = []
    for extension in context.game.extensions:
        extension.add_offers(context, character, sheet)
    if whole:
        if character.about:
            sheet.parts.append(Text("About", character.about))
        if character.notes and seat.gm:
            sheet.parts.append(Text("GM notes", character.notes))
        sheet.more = offers_for(context, sheet.more)
    else:
        sheet.parts, sheet.more = [], []
    player = world.player_of(character)
    sheet.id, sheet.name, sheet.thread, sheet.public = id, character.name, world.thread_id, []
    sheet.group = sheet.group or ("The party" if character.hero else "Others")
    sheet.player = context.seat_name(player) if player else "everyone" if character.shared else ""
    sheet.face, sheet.is_out = world.face_of(character), world.why_out(character) is not None or sheet.is_out
    if character.is_hidden:
        sheet.absent = "Hidden"
    sheet.mine = seat.id in (character.seat, player)
    _filter_offers(context, sheet)
    return context.reveal(sheet)


def panels(context: SeatContext[W]) -> list[Panel]:
    """Return this scene's panels from the game and its extensions, with only the buttons that the seat may press.

    The game decides which panels the seat gets. None is removed here, even if it `is_private`.
    """
    shown = context.game.panels(context)
    for extension in context.game.extensions:
        shown += extension.panels(context)
    for panel in shown:
        _filter_offers(context, panel)
    return context.reveal(shown)


def offers_for(context: SeatContext[W], offers: list[Offer]) -> list[Offer]:
    """Return those of some buttons that the seat may press, each with its icon and the id that its action is sent as.

    The seat must be allowed to take the action. If a button names a character, the seat must play that character. If it
    names none, the seat must not be an onlooker (`SeatContext.is_onlooker`). A spectator gets no buttons. If the seat
    reads several scenes, each button names its scene.
    """
    if not (offers and context.seat.id):
        return []
    world, seat, actions, kept = context.world, context.seat, context.game.actions, []
    is_split = world.is_split
    names_scene = is_split and len(context.once(SeatContext.readable_scenes)) > 1
    is_onlooker = is_split and context.once(SeatContext.is_onlooker)
    for one in offers:
        action, id = actions[one.action], one.args.get("character")
        if not action.is_for(seat):
            continue
        actor = world.character(id) if isinstance(id, str) else None
        if seat.gm or (world.plays(seat, actor) if actor else not is_onlooker):
            scene = {"thread": world.scene_of(actor) if actor else world.thread_id} if names_scene else {}
            kept.append(Offer(one.label, sent_as(one.action, context.reserved_ids), {**scene, **one.args}, action.icon))
    return kept


def _filter_offers(context: SeatContext[W], whole: Part) -> None:
    """Apply `offers_for` in place to the buttons of a sheet or a panel, and of every part inside it."""
    for part in whole.walk():
        if part.offers:
            part.offers = offers_for(context, part.offers)
