"""The most that a table takes. Texts are measured in characters, and steps are counted for each command."""

MEGABYTE = 2**20

POST = 50_000
NAME = 100
SENTENCE = 500
NOTES = 5_000
LINKS = 500
# A folder's full name, and a link's name if that has a folder or a heading in it.
FOLDER = 200
LONG_LINK = 400
# Of each, on one page.
ALIASES_OR_TAGS = 50
CHARACTERS = 300
OPEN_ACTIONS = 100
# Of the open actions, those that one player has begun.
OPEN_ACTIONS_EACH = 20
# In one list on a sheet or in a scene, such as Aspects or items. Only players are held to it.
THINGS = 100
STEPS = 1_000
STATE_BYTES = 2_000_000
# Either way, on one roll.
MODIFIER = 20
