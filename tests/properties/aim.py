"""No harmful form starts aimed at the sender's own side, or at anyone out of play.

Every field that fills in a character counts as harmful, unless it is listed here. So a new one must be thought about.
"""

import re

from tableside.kit.homebrew.following_moves import FollowingMove

# The fields that say who acts, or whom the GM's bookkeeping concerns: anyone may be filled in.
WHO = re.compile(r"\w+ character|(claim|grant_fellowship) hero|write_aspect magi|expose magi")
# Those that do good, or neither: a friend may be filled in, but nobody who is out of play.
KINDLY = {
    "2d6": r"mend patient|legacy to|maneuver Ally|answer spend",
    "fellowship": r"forge_bond other|overcome protect|command_lore about|\w+ companion|answer (nearest|along|holder)"
    r"|(talk_sense|speak_softly) target",
    "moonlands": r"(cast|side_turn) restore|(cast|side_turn) shield",
}


def party_of(world, one):
    one = world.find(getattr(one, "magi", None)) or one
    return one.hero or getattr(one, "ally", False) or getattr(one, "is_companion", False)


KIND_MOVES = ("Soothe", "Point the Way", "Saved You Some", "Right Behind You", "Sing of Before", "Take the Hurt")
KIND_MOVES += ("Rally to Me", "Feed a Line", "Drag Them Up", "Share Out Bread", "Set Up", "Make an Opening", "Tend")
KIND_MOVES += ("Lend a Hand",)


def is_own_side(world, actor, one):
    order = getattr(world, "turns", None) and world.turns.order
    is_duel = order and len({party_of(world, world.character(id)) for id in order}) == 1
    if is_duel and hasattr(one, "side"):
        return one.side == actor.side
    return party_of(world, one) == party_of(world, actor)


def is_out_of_reach(world, actor, one, fled):
    order = world.turns.order if getattr(world, "turns", None) else []
    has_fled = one.id not in order if actor and actor.id in order else one.id in fled and one.id not in order
    is_absent = getattr(one, "role", "") == "overlord" and not world.overlord_present
    is_down = getattr(one, "status", "active") != "active" or getattr(one, "unconscious", False)
    return has_fled or is_absent or is_down


def purpose(world, action, field, values):
    """The action, and what its field is for: a spell's effect, or else the field's name."""
    prefix = field.name.removesuffix("target")
    if field.label == "Who else does it help?":
        return f"{action} shield"
    spells = {spell.id: spell.effect for one in world.characters for spell in getattr(one, "spells", ())}
    if effect := spells.get(values.get(f"{prefix}spell")):
        return f"{action} {effect}"
    return f"{action} {'Ally' if field.label == 'Ally' else field.name}"


def move_asked_for(table, question):
    """If a question asks someone to make a move, say who and which, as the form of a move would."""
    steps = (action.steps[0] for action in table.opened().state.open if action.question == question)
    step = next(steps, None)
    return {"character": step.character, "move": step.move} if isinstance(step, FollowingMove) else {}


def check(game, world, action, args, shown, fled, asked):
    values = asked | {field.name: field.value for field in shown.fields}
    for field in shown.fields:
        one = world.find(field.value) if field.kind == "pick" and field.name not in args else None
        what = purpose(world, action, field, values)
        if one is None or WHO.fullmatch(what):
            continue
        actor = world.find(field.name.partition("_")[0]) or world.find(values.get("character"))
        assert not one.is_hidden, what
        if re.fullmatch(KINDLY.get(game, ""), what) or values.get("move") in KIND_MOVES:
            assert getattr(one, "status", "active") in ("active", "taken_out") or what in (
                "answer spend",
                "forge_bond other",
            ), what
        elif getattr(actor, "grappling", None) != one.id and what != "concede to":
            assert actor, f"{what} starts aimed at {one.name}, with nobody acting to say whose foe that is."
            assert not is_own_side(world, actor, one), (
                f"{what} starts aimed at {one.name}, a friend: {values}. If it does no harm, add it to KINDLY."
            )
            assert not is_out_of_reach(world, actor, one, fled), f"{what} starts aimed at {one.name}, who is out."
            yield what


class Aim:
    """Checks the form of each command before it is sent, and now and then every form that the seat can open."""

    def __init__(self, game, table):
        self.game, self.table, self.fled, self.aimed = game, table, set(), set()

    def check_forms(self, number, seat, action, args):
        world, reader = self.table.world, seat.reader()
        # The form as it opens, and as it is once all but whom it is aimed at has been chosen.
        unaimed = {name: value for name, value in args.items() if name == "character" or not world.find(str(value))}
        forms = [(action, unaimed)]
        if number % 5 == 0:
            forms += [(one.id, {}) for one in seat.actions() if not one.why_not and one.id != "answer"]
        for id, given in forms:
            shown = reader.preview(id, dict(given))
            asked = move_asked_for(self.table, shown.question) if id == "answer" else {}
            self.aimed.update(check(self.game, world, id, given, shown, self.fled, asked))

    def note_who_has_fled(self, action, args):
        """Call this after each command that is accepted."""
        if action == "leave_fight":
            self.fled |= set(args["characters"])
        elif action in ("undo", "scene"):
            self.fled = set()
        if turns := getattr(self.table.world, "turns", None):
            self.fled -= set(turns.order)

    def has_checked_enough(self):
        return self.aimed or self.game not in KINDLY
