"""Taking turns, round after round."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Self

from msgspec import Struct

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.game import Turn
from tableside.engine.log import Line
from tableside.engine.play import Play, Sitting
from tableside.engine.sheets import Listing, Panel, Row, offer
from tableside.engine.steps import Open
from tableside.engine.text import listed, listed_briefly
from tableside.engine.world import derived
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.holders import H, HolderWorld


class Turns(Struct, kw_only=True):
    """A fight's order, by character id, and whose turns have begun or are done in this round."""

    id: str
    order: list[str]
    round: int = 1
    done: list[str] = []
    begun: list[str] = []
    # Those who came in this round, and so stand at the end of the order.
    late: list[str] = []
    # Whether the party and its foes have both had a part in it. A fight within one side is a duel.
    has_had_foes: bool = False
    # The start of this round, held back from the log while the last one's actions are settled.
    untold: list[Line] = []


class TurnWorld(HolderWorld[H], kw_only=True):
    """A world whose fights are played in turns. `turns` is None between fights."""

    round_name: ClassVar[str] = "Round"
    fight_name: ClassVar[str] = "fight"
    scene_fields: ClassVar[tuple[str, ...]] = (*HolderWorld.scene_fields, "turns", "withdrawn")

    turns: Turns | None = None
    # Those who fled or withdrew from a fight, and have not joined one since.
    withdrawn: list[str] = []

    def foes_of(self, character: H) -> list[H]:
        """In a fight, only those who are in it. In a duel, the other duellists."""
        if self.turns and self.is_fighting(character):
            side_of = self.is_party if self.turns.has_had_foes else self.duel_side
            return [one for one in self.fighters() if self.is_able(one) and side_of(one) != side_of(character)]
        return [one for one in super().foes_of(character) if self.is_able(one) and one.id not in self.withdrawn]

    def duel_side(self, character: H) -> object:
        """What tells the sides apart in a fight within the party, or among its foes. By default there are none."""
        return None

    def leader(self, character: H) -> H:
        """Whoever a character keeps their place in the order beside, or else they themselves."""
        return character

    def is_able(self, character: H) -> bool:
        """Whether a character can take a turn. Those who cannot are skipped."""
        raise NotImplementedError

    def acts_with(self, character: H) -> str:
        """The name of a character's group. Neighbours in the order with the same one are up together."""
        raise NotImplementedError

    def begin_turn(self, play: Play[Any], character: H) -> None:
        """Called when a character's turn begins."""

    def end_turn(self, character: H) -> None:
        """Mark a fighter as having acted in this round."""
        if self.turns and character.id in self.turns.order and character.id not in self.turns.done:
            self.turns.done.append(character.id)

    def end_fight(self, play: Play[Any]) -> None:
        """Stop taking turns, and announce it."""
        # A heading with nothing under it can go untold.
        if self.turns and len(self.turns.untold) > 1:
            play.lines.extend(self.turns.untold)
        for character in self.fighters():
            character.passed.append("fight")
        self.turns = None
        play.say(f"The {self.fight_name} is over.", heading=True)

    def begin_fight(self, play: Play[Any], order: list[H]) -> None:
        """Start taking turns in this order, and announce the first round."""
        self.turns = Turns(id=self.new_id("f"), order=[character.id for character in order])
        play.say(f"{self.round_name} 1", heading=True)

    def bring_in(self, characters: list[H]) -> None:
        if self.turns:
            coming = [one.id for one in characters if not (one.is_hidden or self.is_fighting(one))]
            self.turns.order += coming
            self.turns.late += coming

    def goes_by_sides(self) -> bool:
        """Whether the party and its foes each act in one run, rather than by a roll of initiative."""
        return False

    def begin_round(self, turns: Turns) -> None:
        """Go on to the next round. Where a fight goes by sides, whoever came late now acts with theirs."""
        if turns.late and self.goes_by_sides():
            side = {one.id: self.is_party(one) for one in self.fighters()}
            turns.order = [id for id in side if id not in turns.late]
            for id in (id for id in side if id in turns.late):
                friends = [at for at, other in enumerate(turns.order, 1) if side[other] == side[id]]
                turns.order.insert(max(friends, default=len(turns.order)), id)
        turns.round, turns.done, turns.begun, turns.late = turns.round + 1, [], [], []

    def changed_by_joining(self, other: Self) -> list[str]:
        if self.turns and other.turns:
            return [
                f"It is one {self.fight_name} from {self.round_name} {self.turns.round}, and those who come act last."
            ]
        return [f"The others are drawn into the {self.fight_name}, and act last."] if self.turns or other.turns else []

    def take_in(self, play: Play[Any], other: Self) -> None:
        """Two fights become one, in this one's round. Whoever was in neither is brought into it."""
        outside = [one for world in (self, other) if not world.turns for one in world.characters]
        if self.turns and other.turns:
            # Whoever crossed over in this round is on both fights' lists, and it is the later that counts.
            both = (self.turns, other.turns)
            self.turns.done = [id for turns in both for id in turns.done if id in turns.order]
            self.turns.begun = [id for turns in both for id in turns.begun if id in turns.order]
            self.turns.order += other.turns.order
            self.turns.late += other.turns.order
            self.turns.has_had_foes |= other.turns.has_had_foes
        elif other.turns:
            self.turns = other.turns
            play.say(f"{self.round_name} {self.turns.round}", heading=True)
        if other.turns:
            play.lines.extend(line for line in other.turns.untold if not line.heading)
            other.turns.untold = []
        self.withdrawn += other.withdrawn
        super().take_in(play, other)
        self.bring_in([one for one in outside if self.is_able(one) and one.id not in self.withdrawn])

    def is_decided(self, without: Collection[str] = ()) -> bool:
        """Whether the fight has had sides, and at most one still has someone who can act, `without` some ids."""
        able = [one for one in self.fighters() if self.is_able(one) and one.id not in without]
        if self.turns and self.turns.has_had_foes:
            return len(set(map(self.is_party, able))) < 2
        sides = set(map(self.duel_side, self.fighters()))
        return None not in sides and len(set(map(self.duel_side, able))) < 2

    def is_fighting(self, character: H) -> bool:
        """Whether a character is in the turn order."""
        return character.id in self._fighter_ids()

    def takes_turns(self, holder: H) -> bool:
        return self.is_fighting(holder)

    @derived
    def _fighter_ids(self) -> Collection[str]:
        return set(self.turns.order) if self.turns else ()

    @derived
    def fighters(self) -> Sequence[H]:
        """Everyone in the turn order, in that order."""
        return [self.character(id) for id in self.turns.order] if self.turns else []

    @derived
    def up(self) -> Sequence[H]:
        """Whose turn it is: the first who can still act in this round, and the neighbours who act with them."""
        up: list[H] = []
        done = set(self.turns.done) if self.turns else ()
        for character in self.fighters():
            if character.id not in done and self.is_able(character):
                if up and self.acts_with(character) != self.acts_with(up[0]):
                    break
                up.append(character)
        return up

    @derived
    def _names_up(self) -> dict[str, str]:
        return {character.id: character.name for character in self.up()}

    @derived
    def _who_is_up(self) -> str:
        names = list(self._names_up().values())
        return f"{listed_briefly(names) or 'nobody'} {'are' if len(names) > 1 else 'is'} up"

    def is_up_now(self, character: H) -> bool:
        """Whether it is this character's turn."""
        return character.id in self._names_up()

    def why_not_up(self, character: H) -> str | None:
        """Why a character must wait to act, or None if it is their turn or there is no fight."""
        if self.turns is None or self.is_up_now(character):
            return None
        if not self.is_fighting(character):
            return f"{character.name} is not in this {self.fight_name}, but can be brought in."
        return f"It is not {character.name}’s turn: {self._who_is_up()}."

    def drop_the_absent(self) -> None:
        """Take those who are hidden or removed out of the order."""
        if self.turns:
            present = {character.id for character in self.on_stage()}
            self.turns.order = [id for id in self.turns.order if id in present]


AnyTurnWorld = TurnWorld[Any]


def advance(play: Play[Any]) -> None:
    """End a fight that is decided, or start its next round and turns. A turn waits while a question holds it."""
    world: AnyTurnWorld = play.world
    turns = world.turns
    if turns is None:
        return
    turns.has_had_foes |= len(set(map(world.is_party, world.fighters()))) > 1
    if world.withdrawn:
        world.withdrawn = [id for id in world.withdrawn if id not in turns.order and world.find(id)]
    for character in (one for one in map(world.find, turns.done) if one and one.traits):
        periods.finish_turn(play, character)
    if world.is_decided():
        world.end_fight(play)
        return
    if turns.untold and not play.answered and play.lines and play.lines[0].to.is_public:
        _tell_round(play, turns, at=0)
    told = len(play.lines)
    is_new_round = not world.up() and any(map(world.is_able, world.fighters()))
    if is_new_round:
        _tell_round(play, turns, at=told)
        told = len(play.lines)
        world.begin_round(turns)
        play.say(f"{world.round_name} {turns.round}", heading=True)
    begun, held = set(turns.begun), play.sitting.held()
    for character in world.up():
        if not (character.id in begun or character.id in held or world.leader(character).id in held):
            turns.begun.append(character.id)
            world.begin_turn(play, character)
            periods.begin_turn(play, character)
    # Play goes on at once. Only the log waits, so that a round's heading stands below the last one's rolls.
    if is_new_round or turns.untold:
        turns.untold += play.lines[told:]
        del play.lines[told:]
        if not _unsettled(play):
            _tell_round(play, turns, at=told)


def _unsettled(play: Play[Any]) -> list[Open]:
    return [one for one in play.sitting.open_here() if one.involved() and one.audience.is_public and not one.back_in]


def _tell_round(play: Play[Any], turns: Turns, at: int) -> None:
    """Put what was held back into the log. An action that it overtakes says so when it goes on."""
    for overtaken in _unsettled(play) if turns.untold else ():
        if not overtaken.id.startswith(f"{play.sitting.seq}-"):
            overtaken.back_in = f"{play.world.round_name} {turns.round - 1}"
    play.lines[at:at], turns.untold = turns.untold, []


def awaited_turns(sitting: Sitting[Any]) -> list[Turn]:
    """A turn for each player who is up. Its clock starts once it has begun, so not while a question holds it up."""
    world: AnyTurnWorld = sitting.world
    if world.turns is None:
        return []
    begun, by_player = set(world.turns.begun), defaultdict(list)
    for character in world.up():
        if character.id in begun:
            by_player[world.player_of(character)].append(character)
    return [
        Turn(
            key=f"{world.turns.id}-{world.turns.round}",
            characters=characters,
            skip=offer("End turn", "end_turn", characters=[one.id for one in characters]),
        )
        for characters in by_player.values()
    ]


def turn_panel(sitting: Sitting[Any]) -> list[Panel]:
    """The panel of the turn order, or no panel between fights."""
    world: AnyTurnWorld = sitting.world
    if world.turns is None:
        return []
    rows, done = [], set(world.turns.done)
    for one in world.fighters():
        is_up = world.is_up_now(one)
        tags = ["up now"] if is_up else ["has acted"] if one.id in done else []
        offers = (
            [offer("End turn", "end_turn", characters=[one.id])] if is_up and world.plays(sitting.seat, one) else []
        )
        rows.append(
            Row(one.name, tags=tags, struck=not world.is_able(one), marked=is_up, offers=offers, character=one.id)
        )
    offers = [
        offer("Bring in", "join_fight"),
        offer("Reorder", "reorder"),
        offer("Flee or withdraw", "leave_fight"),
        offer(f"End the {world.fight_name}", "end_fight"),
    ]
    return [
        Panel(f"{world.round_name} {world.turns.round}", [Listing("", rows)], first=True, is_order=True, offers=offers)
    ]


def _turns(form: Form[AnyTurnWorld]) -> Turns:
    return form.world.turns or form.refuse(f"There is no {form.world.fight_name} going on.")


@action("End turn", group="Turns", rule="Turns", icon="skip-forward", minor=True)
def end_turn(form: Form[AnyTurnWorld]) -> None:
    """End a turn without doing anything more. The GM can skip anyone who is up."""
    _turns(form)
    mine = [character for character in form.world.up() if form.plays(character)]
    if not mine:
        form.refuse("It is not your turn.")
    ending = form.picks("characters", "Whose", mine, least=1, default=mine)
    play = form.done()
    for character in ending:
        play.world.end_turn(character)
        play.say(f"{character.name}’s turn ends.")


def _read_fighters(form: Form[AnyTurnWorld], among: Sequence[Any]) -> list[Any]:
    """Ask for some characters, and give them with all who keep their place beside them."""
    world = form.world
    leaders = {world.leader(one).id for one in form.picks("characters", "Who", among, least=1)}
    chosen = [one for one in among if world.leader(one).id in leaders]
    if any(world.leader(one) is not one for one in chosen):
        form.note(f"A side keeps together, so this holds for {listed(one.name for one in chosen)}.")
    return chosen


@action("Bring into the order", group="Turns", who="gm", rule="Turns", icon="log-in")
def join_fight(form: Form[AnyTurnWorld]) -> None:
    """Newcomers act last in this round."""
    _turns(form)
    world = form.world
    outside = [one for one in world.on_stage() if not world.is_fighting(one) and world.is_able(one)]
    if not outside:
        form.refuse("Everyone who can take part already does.")
    joining = _read_fighters(form, outside)
    play = form.done()
    play.world.bring_in(joining)
    play.say(f"Into the {play.world.fight_name}: {listed(character.name for character in joining)}.")


@action("Flee or withdraw", group="Turns", who="gm", rule="Turns", icon="log-out")
def leave_fight(form: Form[AnyTurnWorld]) -> None:
    """Take those who flee, yield or slip away out of the order."""
    turns = _turns(form)
    leaving = _read_fighters(form, form.world.fighters())
    play = form.done()
    for character in leaving:
        turns.order.remove(character.id)
        play.world.withdrawn.append(character.id)
    play.say(f"Out of the {play.world.fight_name}: {listed(character.name for character in leaving)}.")


@action("Reorder", group="Turns", who="gm", rule="Turns", icon="arrow-down-up", minor=True)
def reorder(form: Form[AnyTurnWorld]) -> None:
    """Move someone to another place in the order of initiative."""
    turns = _turns(form)
    world = form.world
    chosen = form.pick("character", "Who", world.fighters())
    moved = world.leader(chosen)
    if moved is not chosen:
        form.note(f"{chosen.name} acts with {moved.name}, so the two move together.")
    others = [character for character in world.fighters() if world.leader(character) is not moved]
    after = form.maybe("after", "Acts after", others, nothing="Nobody: first")
    play = form.save("Reorder")
    turns.order.remove(moved.id)
    turns.late = [id for id in turns.late if id != moved.id]
    turns.order.insert(turns.order.index(after.id) + 1 if after else 0, moved.id)
    play.say(f"{moved.name} now acts {'after ' + after.name if after else 'first'}.")


@action("End the fighting", group="Turns", who="gm", rule="Turns", icon="flag")
def end_fight(form: Form[AnyTurnWorld]) -> None:
    """Stop taking turns."""
    _turns(form)
    play = form.done()
    play.world.end_fight(play)
