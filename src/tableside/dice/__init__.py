"""Dice notation and rolling. Odds live in `dice.odds`, which is slow to import."""

from tableside.dice.errors import DiceError
from tableside.dice.notation import parse
from tableside.dice.rolling import Die, Result, Rolled, roll, roll_faces
from tableside.dice.sources import SECURE, Faces, Source, read_faces

__all__ = [
    "SECURE",
    "DiceError",
    "Die",
    "Faces",
    "Result",
    "Rolled",
    "Source",
    "parse",
    "read_faces",
    "roll",
    "roll_faces",
]
