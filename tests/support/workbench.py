"""A table of any of the four games that is set up from a pack written as Python data, with dice that show one face."""

import tomlkit

from tests.support.table import GameTable, in_memory

GAMES = ("2d6", "fellowship", "moonlands", "custom")
# In each game, the heroes have +1 in the first of these stats and +3 in the second.
STATS = {
    "2d6": ("Strength", "Grit"),
    "fellowship": ("Forceful", "Charming"),
    "moonlands": ("Might", "Art"),
    "custom": ("Might", "Art"),
}
HERO_LISTS = {"2d6": "characters", "fellowship": "heroes", "moonlands": "magi", "custom": "characters"}
FOE_LISTS = {"2d6": "enemies", "fellowship": "enemies", "moonlands": "foes", "custom": "enemies"}
SIMPLE_RESULTS = [{"at_least": 4, "text": "It works."}, {"text": "It fails."}]


def hero_entry(game, name, **more):
    first, second = STATS[game]
    own = {
        "2d6": {first: 1, second: 3, "damage": "d6", "weapon": "Club", "fate": 2},
        "fellowship": {first: 1, second: 3, "playbook": f"{name}ling"},
        "moonlands": {"skills": {first: 1, second: 3}, "region": "Cald", "aspects": ["Bold", "Rash"]},
        "custom": {"stats": {first: 1, second: 3}},
    }
    return {"name": name, **own[game], **more}


def foe_entry(game, name, score=2, **more):
    """A foe who has `score` in the game's first stat. In Fellowship, foes have no such number."""
    first = STATS[game][0]
    own = {
        "2d6": {first: score, "Grit": 9, "damage": "d6", "weapon": "Club"},
        "fellowship": {"stats": ["Big", "Mean", "Loud", "Quick"]},
        "moonlands": {"skills": {first: score, "Fists": score}, "energy": 20},
        "custom": {"stats": {first: score}},
    }
    return {"name": name, **own[game], **more}


def rolled_move(game, name="Try", **more):
    """A move that rolls 1d6 and the first stat, and works on 4 or more."""
    return {"name": name, "dice": "1d6", "stat": STATS[game][0], "results": SIMPLE_RESULTS, **more}


def with_entries(pack, more):
    """A pack with further lists of entries. A later entry replaces an earlier one of its name."""
    merged = dict(pack)
    for key, entries in more.items():
        if isinstance(entries, list):
            merged[key] = list({entry["name"]: entry for entry in [*pack.get(key, []), *entries]}.values())
        else:
            merged[key] = pack.get(key, {}) | entries
    return merged


def base_pack(game):
    pack = {
        HERO_LISTS[game]: [hero_entry(game, "Ada"), hero_entry(game, "Bo")],
        FOE_LISTS[game]: [foe_entry(game, "Ogre")],
        "moves": [rolled_move(game)],
        "counters": [{"name": "Luck", "most": 9, "start": 3, "everyone": True}],
        "traits": [{"name": "Marked"}],
    }
    own = {
        "fellowship": {"playbooks": [{"name": "Adaling"}, {"name": "Boling"}]},
        "custom": {
            "rules": {"turns": True},
            "stats": [{"name": name} for name in STATS["custom"]],
            "counters": [{"name": "Harm", "most": 9, "everyone": True}],
        },
    }
    return with_entries(pack, own.get(game, {}))


class Workbench(GameTable):
    """Ann plays Ada, Ben plays Bo, and an Ogre is there. Every die shows `face`, or the nearest that it can."""

    def __init__(self, game, **entries):
        self.face, self.entries = 3, with_entries(base_pack(game), entries)
        tables = in_memory(lambda low, high: max(low, min(high, self.face)))
        self.game = game
        super().__init__(tables, game, **({"pack": self._text()} if game == "custom" else {}))
        if game != "custom":
            self.gm.send("add_pack", {"text": self._text()})
        self.ann, self.ben = self.join("Ann"), self.join("Ben")
        self.ann.send("take_ready", {"ready": "Ada"})
        self.ben.send("take_ready", {"ready": "Bo"})
        self.gm.send("add_enemy", {"enemy": "Ogre"})
        self.answer_all()

    def _text(self):
        return tomlkit.dumps({"game": self.game, "name": "Workbench", **self.entries})

    def change_pack(self, **entries):
        self.entries = with_entries(self.entries, entries)
        return self.gm.do("add_pack", text=self._text(), follow=True)

    def refuses_pack(self, **entries):
        """Return why the pack is refused with some more entries."""
        text = tomlkit.dumps({"game": self.game, "name": "Workbench", **with_entries(self.entries, entries)})
        return self.gm.refused("add_pack", text=text).message

    def answer_all(self, **given):
        """Have the GM answer each open question: as `given`, or with its default, or with the first that is allowed."""
        while self.opened().state.open:
            id = self.opened().state.open[0].question
            shown = self.gm.preview("answer", question=id)
            missing = {problem.field for problem in shown.problems}
            fields = (field for field in shown.fields if field.name in missing)
            answers = {field.name: given.get(field.name) or _first_answer(field) for field in fields}
            self.gm.send("answer", {"question": id, **answers})

    def move(self, name="Try", by="Ada", **args):
        """Have a character make a move, and return what their player is told."""
        seat = {"Ada": self.ann, "Bo": self.ben}.get(by, self.gm)
        return seat.do("own_move", move=name, character=by, **args)

    def last_roll(self, seat=None):
        return [line.roll for entry in (seat or self.gm).log() for line in entry.lines if line.roll][-1]

    def total(self, name="Try", by="Ada", **args):
        """Make a move, and return the total of its roll."""
        self.move(name, by, **args)
        return self.last_roll().total

    def grant(self, *traits, to="Ada"):
        for trait in traits:
            self.gm.do("grant", character=to, trait=trait)

    def adjust(self, counter, by, of="Ada"):
        return self.gm.do("adjust", character=of, counter=counter, by=by)

    def count(self, counter="Luck", of="Ada"):
        """The value of a character's counter or of a clock, or None if there is none."""
        world = self.world
        found = world.find_counter(next(one for one in world.everyone() if one.name == of), counter)
        return found and found.value

    def has(self, trait, who="Ada"):
        return trait in [gift.name for gift in self.character(who).rule_sources()]

    def harm(self, who="Ada"):
        """How much harm a character has taken, in the game's own terms."""
        if self.game == "custom":
            return self.count("Harm", who)
        return self.character(who).own_numbers()[{"2d6": "Wounds", "fellowship": "Marks"}.get(self.game, "Stress")]

    def pass_time(self, period):
        actions = {
            "scene": ("scene", {"title": "Later"}),
            "session": ("session", {}),
            "rest": ("recover" if self.game == "fellowship" else "rest", {}),
        }
        self.gm.do(actions[period][0], **actions[period][1])


def _first_answer(field):
    allowed = [choice.value for choice in field.choices if not choice.why_not]
    return allowed[: field.least or 1] if field.kind == "picks" else allowed[0] if allowed else "Words"
