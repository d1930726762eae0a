"""One fight of a forecast, told as the log entries that a table would have made of it."""

from datetime import UTC, datetime

from msgspec import Struct

from tableside.engine.forecasts import FightResult
from tableside.engine.log import Entry
from tableside.forecasting.playing import Fights, Sent

MAX_ENTRIES = 300


class Story(Struct):
    """The first `MAX_ENTRIES` entries of a fight, how many more there were, and how the whole fight went."""

    entries: list[Entry]
    left_out: int
    result: FightResult


def story_of(fights: Fights, seed: int, number: int) -> Story:
    """Play the fight with this `number` in the sample of a `seed`, and return its story."""
    entries, now, left_out = list[Entry](), datetime.now(UTC), 0

    def tell(sent: Sent) -> None:
        nonlocal left_out
        play, seq = sent.play, sent.play.context.seq
        if len(entries) == MAX_ENTRIES:
            left_out += 1
            return
        for line in (line for entry in entries for line in entry.lines) if play.replaced else ():
            if line.roll and line.roll.number in play.replaced:
                line.struck_by = seq
        if play.lines:
            entry = Entry(seq=seq, at=now, seat="", by="The forecast", card=play.action.card or seq, action=sent.action)
            entry.title, entry.lines = play.action.title, play.lines
            if speaker := sent.speaker:
                entry.voice, entry.face = speaker.name, play.world.face_of(speaker)
            entries.append(entry)

    result = fights.play(seed, number, tell)
    return Story(entries, left_out, result)
