from fractions import Fraction


class _NeedsAnother(BaseException):
    pass


def every_way(play, longest=99):
    """Run `play(source)` for every way that its dice can fall, giving each result with its chance."""
    pending = [((), Fraction(1))]
    while pending:
        faces, chance = pending.pop()
        left = list(faces)

        def source(low, high, left=left):
            if not left:
                raise _NeedsAnother(range(low, high + 1))
            return left.pop(0)

        try:
            yield chance, play(source)
        except _NeedsAnother as needs:
            if len(faces) < longest:
                pending += [((*faces, face), chance / len(needs.args[0])) for face in needs.args[0]]
