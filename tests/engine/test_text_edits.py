"""Putting two edits of one text together."""

from random import Random

import pytest

from tableside.engine.text_edits import MARKERS, merge_list, merge_text


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("One.\n\nTwo.", "One!\n\nTwo.", "One.\n\nTwo!", "One!\n\nTwo!"),
        ("- a\n- b", "- A\n- b", "- a\n- B", "- A\n- B"),
        ("One.\n\nTwo.", "Nought.\n\nOne.\n\nTwo.", "One.\n\nTwo.\n\nThree.", "Nought.\n\nOne.\n\nTwo.\n\nThree."),
        ("One.\n\nTwo.\n\nThree.", "One!\n\nTwo.\n\nThree.", "One.\n\nTwo.", "One!\n\nTwo."),
        ("One.\n\nTwo.", "One!\n\nTwo!", "One!\n\nTwo.", "One!\n\nTwo!"),
    ],
)
def test_edits_to_different_lines_both_stand(base, mine, theirs, merged):
    assert merge_text(base, mine, theirs) == (merged, [])


def test_only_the_lines_that_both_changed_are_marked():
    merged = merge_text("One.\n\nTwo.\n\nThree.", "One!\n\nTwo, mine.\n\nThree.", "One.\n\nTwo, theirs.\n\nThree!")
    assert merged.text == "One!\n\n{}\nTwo, mine.\n{}\nTwo, theirs.\n{}\n\nThree!".format(*MARKERS)
    assert merged.clashes == ["Two, theirs."]


@pytest.mark.parametrize("length", [4, 12, 700])
def test_no_line_that_either_wrote_is_lost_or_joined_to_another(length):
    random = Random(length)

    def edited(lines, who):
        lines = list(lines)
        for number in range(random.randint(1, 3)):
            at = random.randint(0, len(lines))
            lines[at : at + random.randint(0, 2)] = [f"{who} {number}"] * random.randint(0, 1)
        return lines

    for _ in range(2_000 // length):
        base = [random.choice([f"line {number}", f"line {number}", ""]) for number in range(length)]
        mine, theirs = edited(base, "mine"), edited(base, "theirs")
        merged = set(merge_text(*("\n".join(lines).strip() for lines in (base, mine, theirs))).text.split("\n"))
        assert merged >= {*mine, *theirs} - {*base, ""}
        assert merged >= {*mine} & {*theirs} - {""}
        assert merged <= {*mine, *theirs, *MARKERS, ""}


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [("ab", "abc", "abd", "abdc"), ("ab", "a", "abd", "ad"), ("a", "aa", "aa", "aa"), ("ab", "ba", "ab", "ba")],
)
def test_a_list_gains_what_either_added_and_loses_what_either_took_out(base, mine, theirs, merged):
    assert merge_list(base, mine, theirs) == list(merged)
