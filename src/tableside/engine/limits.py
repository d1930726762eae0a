"""The most that a table takes. Texts are measured in characters, and steps are counted for each command."""

POST = 50_000
NAME = 100
SENTENCE = 500
NOTES = 5_000
LINKS = 500
CHARACTERS = 300
OPEN_ACTIONS = 100
STEPS = 1_000
STATE_BYTES = 2_000_000
# Either way, on one roll.
MODIFIER = 20
