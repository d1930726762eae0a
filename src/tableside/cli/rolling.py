from argparse import Namespace

from tableside import api
from tableside.cli.output import as_typed, print_json
from tableside.dice import read_faces


def roll(options: Namespace) -> None:
    faces = None if options.faces is None else read_faces(as_typed([options.faces]))
    result = api.roll(as_typed(options.expression), faces=faces)
    if options.json:
        return print_json(result)
    for rolled in result.rolls:
        line = f"{rolled.comment + ': ' if rolled.comment else ''}{rolled.working} = {rolled.total}"
        if rolled.margin is not None:
            line += f" against {rolled.target}: {'made' if rolled.margin >= 0 else 'missed'} by {abs(rolled.margin)}"
        print(line)
    for reading in dict.fromkeys(rolled.reading for rolled in result.rolls):
        print(f"Read as: {reading}")
    return None
