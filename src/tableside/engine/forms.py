"""The form that a game's action or question is written with."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from operator import attrgetter
from typing import Generic

from tableside.dice import DiceError, read_faces
from tableside.engine import limits
from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.base_form import BaseForm
from tableside.engine.content import Content
from tableside.engine.errors import NotYours
from tableside.engine.faces import Face
from tableside.engine.fields import Args, Mode
from tableside.engine.play import Play
from tableside.engine.private_text import unveil
from tableside.engine.real_dice import (
    has_secret_dice,
    rolling_seat,
    typed_for,
    uses_real_dice,
    what_to_roll,
    why_faces_do_not_fit,
)
from tableside.engine.rolls import Chance, Roll
from tableside.engine.seat_context import SeatContext
from tableside.engine.seat_form import SeatForm
from tableside.engine.steps import Open
from tableside.engine.text import fold
from tableside.engine.throws import faces_taken
from tableside.engine.world import C, Character, W

NO_REAL_DICE = "Real dice are not allowed at this table. The GM can allow them in Settings."


class Form(SeatForm, Generic[W]):
    """The form of a game's action or question. Read the world freely, but change it only after `done`."""

    _read_already = ("thread",)

    def __init__(
        self, context: SeatContext[W], args: Args, mode: Mode, play: Play[W] | None = None, waiting: Open | None = None
    ) -> None:
        """Start an empty form for the context's seat.

        A form that is sent needs the `play` that `done` will return. `waiting` is the open action whose question it
        answers, if there is one.
        """
        super().__init__(args, mode)
        self.context: SeatContext[W] = context
        self.world = context.world
        self.seat = context.seat
        self._play = play
        # The action whose question this form answers.
        self._waiting = waiting
        # The character in whose name the sender acts.
        self.speaker: Character | None = None
        # Set this if only some of the scene's readers may know what the action does.
        self.readers: Audience = EVERYONE
        self._roll: Roll | None = None
        self._has_box = False
        # The costs of its rolls so far, since several rolls on one form can spend from the same counter.
        self.promised: defaultdict[Hashable, int] = defaultdict(int)
        self._payments: list[Callable[[Play[W]], None]] = []
        self._spare_faces: list[tuple[str | None, list[int]]] = []

    def actor(
        self,
        characters: Iterable[C],
        *,
        name: str = "character",
        label: str = "Who",
        why_not: Callable[[C], str | None] | None = None,
        default: C | None = None,
        none: str = "",
    ) -> C:
        """Ask which of the sender's own characters acts, and return it. The GM can act for anyone.

        The action is logged under that character's name, and only the GM learns of it if the character is hidden. A
        player with only one candidate is not shown the field.

        Raises `NotYours` if the sender names someone else's character. If they have no candidate, the form is refused,
        with the message `none` unless all their heroes are out of play.
        """
        is_gm = self.seat.gm
        seen = [one for one in characters if is_gm or not one.is_hidden]
        mine = sorted(seen if is_gm else filter(self.plays, seen), key=attrgetter("shared"))
        if not is_gm and (given := self.args.get(name)) is not None:
            named = [one for one in seen if given == one.id or fold(str(given)) == fold(one.name)]
            if named and not any(self.world.plays(self.seat, one) for one in named):
                player = self.context.seat_name(self.world.player_of(named[0]))
                raise NotYours(
                    f"{named[0].name} is played by {player}. You can act only with your own character.", name
                )
        if not mine:
            self.refuse(self._why_all_out() or none or "You have no character who can do this.", name)
        if why_not and self.context.state.open and all(map(why_not, mine)):
            # Only the first character's reason is shown, and an unanswered question is the most useful one.
            mine.sort(key=lambda one: why_not(one) != self.why_held(one))
        character = self.pick(name, label, mine, default=default, why_not=why_not)
        if len(mine) == 1 and not self.seat.gm:
            self.fixed()
        self.gm_only |= character.is_hidden
        self.speaker = self.speaker or character
        return character

    @property
    def _is_rerun(self) -> bool:
        """Whether a reroll is running the command again. It must then pass as it did, whatever has changed since."""
        return self._play is not None and self._play.dice_roller.is_rerun

    def _may_use_any_image(self) -> bool:
        """Whether to accept any picture id unchecked. That is so only when a reroll runs the command again."""
        return self._is_rerun

    def _as_shown(self, text: str) -> str:
        """Return a text with the private text that the sender may read filled in."""
        return self.context.reveal(text)

    def _as_stored(self, edited: str, original: str) -> str:
        """Return an edit of `original`, with the placeholders put back for the text that the sender saw veiled."""
        if "[" not in original:
            return edited
        return unveil(edited, original, [one for one in self.world.private_text if one.audience.includes(self.seat)])

    def _on_edit(self, original: str) -> None:
        """Keep an edit of private text as private as the original, by narrowing the whole form's `readers`.

        If `original` holds private text that the sender may read, only that text's audience learns of the action.
        """
        # An edit of private text is as private as the original.
        for text in self.world.private_text:
            if text.placeholder in original and text.audience.includes(self.seat):
                self.readers &= self.context.within_scene(text.audience)

    def _face_of(self, thing: object) -> Face | None:
        """Return the face of a pack entry, or of a character that the sender knows of. Anything else has none."""
        if isinstance(thing, Content):
            return thing.face()
        return self._faces.get(getattr(thing, "id", ""))

    @cached_property
    def _faces(self) -> dict[str, Face]:
        """The faces of all the heroes, and of this scene's characters that the sender can see, by id."""
        known = [*self.world.heroes_anywhere(), *self.world.seen_by(self.seat)]
        return {character.id: self.world.face_of(character) for character in known}

    def _why_not_listed(self, typed: str) -> str | None:
        """If the typed name or id is a known character who is in another scene, return a message that says so."""
        world = self.world
        known = [
            one for one in [*world.heroes_anywhere(), *world.visible_characters()] if self.seat.gm or not one.is_hidden
        ]
        named = [one for one in known if typed == one.id or fold(typed) == fold(one.name)]
        is_away = named and all(world.scene_of(one) != world.thread_id for one in named)
        return f"{named[0].name} is in another scene." if is_away else None

    def _why_all_out(self) -> str | None:
        """If all of a player's heroes in this scene are out of play, return the last one's reason.

        Returns None otherwise, and always for the GM.
        """
        reasons = [self.world.why_out(hero) for hero in self.world.heroes() if self.plays(hero)]
        return reasons[-1] if reasons and all(reasons) and not self.seat.gm else None

    def plays(self, character: Character) -> bool:
        """Whether the sender may act for a character."""
        return self.world.plays(self.seat, character)

    def knows_numbers(self, character: Character) -> bool:
        """Whether the sender may see a character's numbers, because they are the GM or the character is fully shown.

        If not, no warning or refusal may depend on those numbers.
        """
        return self.seat.gm or character.visibility == "shown"

    def why_held(self, character: Character) -> str | None:
        """Return why a character must wait for a question to be answered before they can act, or None.

        The question may be someone else's. See `SeatContext.held`.
        """
        question = self._held.get(character.id)
        return f"{character.name} cannot act until this is answered: {question}" if question else None

    @cached_property
    def _held(self) -> dict[str, str]:
        """The title of the question that keeps each character from acting, by the character's id."""
        return self.context.once(SeatContext.held)

    def odds(self, roll: Roll) -> Roll:
        """Make this the form's roll, so that its odds are shown beside the button, and return the same roll.

        The button says "Roll" unless it already has a label. `done` offers a box for this roll's real dice.
        """
        self._roll = roll
        self.button = self.button or "Roll"
        return roll

    def spend(self, what: str, payer: Character, left: int, *, when: str = "") -> None:
        """Show a cost together with the payer's balance, such as "5 Energy of your 7". It does not take the payment.

        `left` is the balance before paying. `when` is a condition to add at the end, such as "if it succeeds".
        """
        # A payer with no id stands for the GM.
        is_own = self.world.player_of(payer) == self.seat.id if payer.id else self.seat.gm
        self.cost(f"{what} of {'your' if is_own else payer.name + '’s'} {left}{', ' + when if when else ''}")

    def pay_when_sent(self, pay: Callable[[Play[W]], None]) -> None:
        """Register a payment, which `done` makes just before it returns. Show its cost with `cost` or `spend`."""
        self._payments.append(pay)

    @property
    def rolls(self) -> bool:
        """Whether the form has declared a roll, with `odds`, `own_dice` or `read_faces`."""
        return self._roll is not None or self._has_box

    def is_against_party(self) -> bool:
        """Whether a good outcome of the form's roll is bad for the heroes."""
        return self._roll is not None and self.context.is_against_party(self._roll)

    def chances(self) -> list[Chance]:
        """Return the odds to show this seat. There are none without a roll, or if they would reveal hidden numbers."""
        if self._roll is None or (self._roll.hides_odds and not self.seat.gm):
            return []
        return self._roll.chances()

    def own_dice(self, roll: Roll, name: str = "faces", label: str = "") -> None:
        """Add a box for the faces of real dice, if this seat may type them, and store them on the roll itself.

        Faces beyond those that the roll needs are kept for the roller's next rolls. `label` tells several boxes apart.

        Call this if the form has several rolls, or one that a later action will throw. Otherwise `done` adds the box by
        itself.
        """
        self._has_box = True
        faces = self._faces_for(roll, name)
        if label and self.fields and self.fields[-1].name == name:
            self.fields[-1].label = f"Your own dice: {label}"
        if faces:
            taken = faces_taken(roll, faces)
            roll.faces = faces[:taken]
            self._spare_faces.append((roll.by, faces[taken:]))

    def read_faces(self, roll: Roll, name: str, *, required: bool = False) -> list[int]:
        """Ask for the faces of a roll and of any rolls that follow it, and return them without storing them.

        If they do not fit the roll, it records a problem and returns an empty list. It does not check that this seat
        may use real dice, and `done` then adds no box of its own.
        """
        self._has_box = True
        faces = read_typed_faces(self, name, what_to_roll(roll), required=required)
        if faces and (why := why_faces_do_not_fit(roll, tuple(faces))):
            self.problem(name, why)
            return []
        return faces

    def done(self, *, pay: bool = True) -> Play[W]:
        """End the form, and return the `Play` with which to act.

        If the form has a roll and no box for real dice yet, it first offers one. It raises `Stop` unless the form is
        being sent and is valid.

        It then makes the world writable, passes the form's secrecy, readers, speaker and typed faces to the action, and
        makes the payments from `pay_when_sent`. With `pay` off, those are skipped, as for an impossible attempt.
        """
        if self._roll and not self._has_box:
            self.layout.section()
            self._spare_faces.append((self._roll.by, self._faces_for(self._roll, "faces")))
        elif self.args.get("faces") and not (self._has_box or self.context.real_dice):
            self.problem("faces", NO_REAL_DICE)
        self.finish()
        play = self._play
        assert play is not None
        self.world.allow_change()
        play.action.secret |= self.gm_only
        play.action.readers &= self.readers
        play.private_writing.begin(self.typed)
        if self.seat.id:
            play.speaker = self.speaker
        for by, faces in reversed(self._spare_faces):
            if faces:
                play.real_dice.type_ahead(play.action, by, faces)
        # A payment can refer to this form, and that cycle would keep the whole state until the next collection.
        payments, self._payments = self._payments, []
        for payment in payments if pay else ():
            payment(play)
        return play

    def save(self, button: str = "Save") -> Play[W]:
        """Like `done`, for a form that only edits something. If nothing changes, the log says so instead."""
        self.button = button
        play = self.done()
        play.is_edit = True
        return play

    def _faces_for(self, roll: Roll, name: str) -> list[int]:
        """Add the box for a roll's real dice, and return the typed faces.

        If the table takes no real dice, or this seat cannot type these ones, it adds no box and returns an empty list.
        Any faces that were sent are then a problem.
        """
        context, roller = self.context, self.world.find(roll.by)
        is_rerun = self._is_rerun
        typed = typed_for(context, self._waiting, roll) if self._waiting else None
        is_theirs = uses_real_dice(context, roll.by) and not is_rerun
        if not (context.real_dice or is_rerun):
            why_not = NO_REAL_DICE
        elif has_secret_dice(roll, self.seat):
            why_not = "The dice for this roll are secret, so Tableside rolls them."
        elif not roll.has_dice:
            why_not = "This roll has no dice."
        elif roll.faces or (typed and typed.faces and not why_faces_do_not_fit(roll, typed.faces)):
            why_not = "The dice for this roll have been typed in already."
        elif is_theirs and not (self.seat.gm or (roller and self.plays(roller))):
            why_not = "Another player makes this roll. They will be asked for their dice."
        else:
            maker = rolling_seat(context, roll.by)
            required = is_theirs and maker is not None and maker.id == self.seat.id
            faces = self.read_faces(roll, name, required=required)
            self.layout.look("" if required else "real_dice")
            return faces
        self.ignore_args(name)
        if self.args.get(name):
            self.problem(name, why_not)
        return []


def read_typed_faces(form: BaseForm, name: str, dice: str, *, required: bool) -> list[int]:
    """Add a box for the faces of real dice, and return them. `dice` is a sentence that says what to roll.

    If the text cannot be read as faces, it records a problem and returns an empty list.
    """
    example = "+ - 0 0" if "Fate" in dice else "3 5"
    help = f"{dice} Type the results, like {example}."
    if not required:
        help += " You can add the results for your next rolls too. If you leave it empty, Tableside rolls."
    try:
        return read_faces(form.text(name, "Your own dice", required=required, most=limits.SENTENCE, help=help))
    except DiceError as error:
        form.problem(name, str(error))
        return []
