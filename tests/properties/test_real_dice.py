"""Every roll that a real-dice seat makes uses the faces that it typed."""

import re
from collections import Counter

from tableside.engine.errors import Refusal
from tableside.kit.random_tables import decks
from tests.properties.walk import Walk, in_every_game

# No rule makes a free roll, and the rest would end real dice or give a seat's rolls to someone else.
NEVER = {"table_settings", "own_dice", "away", "roll", "post", "edit_post"}


def no_dice(low, high):
    raise AssertionError("The table rolled.")


def let_the_table_draw_cards(monkeypatch, random):
    """Return dice that serve only for drawing cards.

    The table picks a card whoever has real dice, since the size of the die would tell how many were drawn in secret.
    """
    draw, drawing = decks.draw, []

    def watched(*args):
        drawing.append(True)
        try:
            return draw(*args)
        finally:
            drawing.pop()

    monkeypatch.setattr(decks, "draw", watched)
    return lambda low, high: (random.randint if drawing else no_dice)(low, high)


def another_face(random, complaint):
    """A face of the die that a complaint asks for, or None if it is about something else."""
    if wanted := re.search(r"Roll another (?:d(\d+)|Fate die)", complaint):
        return random.randint(1, int(wanted[1])) if wanted[1] else random.randint(-1, 1)
    return None


def type_faces(random, seat, action, args):
    """Fill in every box for dice, die by die as the form asks, and give the faces of each."""
    typed = {}
    for box in [field.name for field in seat.preview(action, **args).fields if field.name.endswith("faces")]:
        # One that fits nothing draws the complaint that names the die.
        complaint = str([one.message for one in seat.preview(action, **args | {box: "999"}).problems])
        faces = [random.randint(-1, 1) if "Fate die" in complaint else 1]
        while True:
            args[box] = " ".join(map(str, faces))
            complaints = [one.message for one in seat.preview(action, **args).problems if one.field == box]
            if (face := another_face(random, str(complaints))) is None:
                break
            faces.append(face)
        typed[box] = faces
    return typed


def faces_in(roll):
    """Count a roll's faces. Those of a bonus's dice are in its reason, such as "Heavy Hand (1d4: [4])"."""
    added = [
        face for mod in roll.mods for faces in re.findall(r": \[([\d, ]+)\]", mod.reason) for face in faces.split(",")
    ]
    return Counter([*(die.face for one in [roll, *roll.named] for die in one.dice), *map(int, added)])


@in_every_game("fate_dice")
def test_the_table_rolls_for_nobody_who_rolls_their_own(game, seed, monkeypatch):
    walk = Walk(game, seed, NEVER)
    t, waiting, rolls = walk.table, [], []
    t.gm.do("table_settings", real_dice=True)
    for seat in [t.gm, *t.players]:
        seat.do("own_dice")
    t.tables.dice = let_the_table_draw_cards(monkeypatch, walk.random)
    for seat, action, args in walk.until(lambda: rolls):
        args.pop("words", None)
        # Settling a question takes its default answer, for which the table is meant to roll.
        args.pop("settle", None)
        typed = type_faces(walk.random, seat, action, args)
        while action == "reroll" and (face := reroll_wants(walk, seat, args)):
            typed["faces"].append(face)
            args["faces"] += f" {face}"
        entry = t.gm.log(t.stored().seq - 1)[0] if action == "reroll" else walk.send(seat, action, args)
        if entry is None:
            continue
        # A clock that every scene can see adds an entry to each of the other scenes.
        while entry.action == "echo":
            entry = t.opened().entries([entry.seq - 1])[0]
        waiting += typed.values()
        thrown = [line.roll for line in entry.lines if line.roll and (line.roll.dice or line.roll.named)]
        for roll in thrown:
            assert roll.typed
            # After an undo, faces that waited are there to be used again.
            assert faces_in(roll) in map(Counter, waiting)
        if typed and not thrown:
            told = " ".join(line.text for line in entry.lines)
            assert t.opened().state.open or "not needed" in told, f"{action} ignored its box."
        rolls.extend(thrown)


def reroll_wants(walk, seat, args):
    """Send a reroll, whose dice its form does not know. Gives another face if it is refused for want of one."""
    try:
        seat.send("reroll", args)
    except Refusal as refusal:
        return another_face(walk.random, refusal.message)
    return None
