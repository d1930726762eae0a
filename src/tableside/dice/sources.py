"""Where faces come from: a generator, or a list that someone rolled or scripted."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable

from tableside.dice.errors import DiceError
from tableside.dice.scanner import TIDY
from tableside.dice.tree import MAX_DICE

Source = Callable[[int, int], int]
"""A function that returns a face between its two arguments, inclusive, as `random.randint` does."""

_MAX_TYPED = 20 * MAX_DICE
_TOO_MANY = f"At most {MAX_DICE:,} dice can be rolled at once."
_BOX = re.compile(r"\[([^\[\]]*)\]")
_FATE_FACES = re.compile("[-+0]+")
_NUMBER = re.compile("[-+]?[0-9]{1,5}")


class _BufferedSystemRandom:
    """Faces from the system's generator, read a block at a time: each read makes a busy server's thread yield."""

    def __init__(self) -> None:
        """Start with an empty buffer. A forked process empties its copy, so that it does not repeat our rolls."""
        self._numbers: list[int] = []
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._numbers.clear)

    def __call__(self, low: int, high: int) -> int:
        """Return a fair random number from `low` to `high`, from the operating system's randomness."""
        sides = high - low + 1
        while True:
            try:
                number = self._numbers.pop()
            except IndexError:
                self._numbers += memoryview(os.urandom(4096)).cast("Q")
                continue
            # Past the last whole multiple of the sides, the low faces would be likelier.
            if number < 2**64 - 2**64 % sides:
                return low + number % sides


SECURE: Source = _BufferedSystemRandom()


class Faces:
    """A source that hands out given faces in order."""

    def __init__(self, faces: Iterable[int] = ()) -> None:
        self.left = deque(faces)

    def __call__(self, low: int, high: int) -> int:
        """Use up and return the next typed face. A 0 counts as the highest face of a d10 or a d100.

        Raises `DiceError` if there is none left, or if this die cannot show it.
        """
        die = "Fate die" if low < 0 else f"d{high}"
        if not self.left:
            raise DiceError(f"One more result is needed. Roll another {die} and add it.")
        face = self.left.popleft()
        # A real d10 shows 0 for ten, and percentile dice nothing but noughts for a hundred.
        face = high if face == 0 and high in (10, 100) else face
        if not low <= face <= high:
            raise DiceError(f"A {die} cannot show {face}: its faces run from {low} to {high}.")
        return face

    def finish(self) -> None:
        """Raise `DiceError` if any face was not used."""
        if self.left:
            raise DiceError(f"You typed more results than there are dice: {', '.join(map(str, self.left))} left over.")


def read_faces(typed: str) -> list[int]:
    """Read faces typed with commas or spaces between. Raises `DiceError`.

    A Fate die's face can be a bare +, - or 0, and those need nothing between them: `+-0+`, or `[+][-][ ][+]`. A word
    with any other digit is one number, and so are `+0` and `-0`. `00` is returned as one 0, which `Faces` reads as 100
    on percentile dice. If bare signs were typed too, it is two blank Fate dice instead.
    """
    if len(typed) > _MAX_TYPED:
        raise DiceError(_TOO_MANY)
    unboxed = _BOX.sub(lambda box: f" {box[1].strip() or 0} ", typed.translate(TIDY))
    faces: list[int] = []
    words = unboxed.replace(",", " ").split()
    # Among bare signs, 00 is two blank Fate dice.
    has_signs = any(_FATE_FACES.fullmatch(word) and not _NUMBER.fullmatch(word) for word in words)
    for word in words:
        if _FATE_FACES.fullmatch(word) and word not in ("+0", "-0") and (word != "00" or has_signs):
            faces += ("-0+".index(sign) - 1 for sign in word)
        elif _NUMBER.fullmatch(word):
            faces.append(int(word))
        else:
            raise DiceError(
                f"“{word[:20]}” is not a die result. Write whole numbers, such as 3, 4, or Fate dice as +-0+."
            )
    if len(faces) > MAX_DICE:
        raise DiceError(_TOO_MANY)
    return faces
