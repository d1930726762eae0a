"""Rewards for the Two Things, which are helping a community and striking a blow against the Overlord.

For each of these that the heroes do, the players vote on one reward: a level, healing, or refilled Gear.
"""

from typing import Literal

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, counted, listed, sentence
from tableside.games.fellowship.characters import Hero, Item
from tableside.games.fellowship.healing import heal, marks_in_party
from tableside.games.fellowship.levels import level_up
from tableside.games.fellowship.state import Campaign

Reward = Literal["level", "heal", "refill"]
REWARDS: dict[Reward, str] = {
    "level": "Every hero levels up",
    "heal": "Each player heals one stat",
    "refill": "Each player refills one piece of Gear",
}
_VOTED_FOR: dict[Reward, str] = {"level": "a level", "heal": "healing", "refill": "refilled Gear"}
_GRANTED: dict[Reward, str] = {
    "level": "Each hero gains a level, and picks an Advancement",
    "heal": "Each player picks a marked stat to heal",
    "refill": "Each player picks one piece of Gear, which gets all its Uses back",
}
DEEDS = {"helped": "Helped a community in need", "struck": "Struck a blow against the Overlord"}
RULE = "Rest and rewards"


def one_for_each_player(world: Campaign, heroes: list[Hero]) -> list[Hero]:
    """Return one of `heroes` for each player: their first who is visible from this scene, or else their first.

    Heroes who have no player are left out.
    """
    in_sight_first = sorted(heroes, key=lambda hero: not world.is_visible_from_here(hero))
    chosen = {hero.seat: hero for hero in reversed(in_sight_first) if hero.seat}
    return [hero for hero in heroes if chosen.get(hero.seat or "") is hero]


class Vote(Step[Campaign], tag="fellowship.vote"):
    """Asks each player to vote for `picks` rewards. The GM may close the vote early."""

    picks: int
    votes: dict[str, list[Reward]] = {}
    """The rewards that each player has voted for so far, keyed by the id of their hero."""

    def _yet_to_vote(self, world: Campaign) -> list[Hero]:
        """Return one hero for each player who has not voted yet."""
        # A hero who died in another private scene still votes, because skipping them would reveal the death.
        voted = {hero.seat for hero in world.everyone() if hero.id in self.votes}
        return [hero for hero in one_for_each_player(world, world.fellowship()) if hero.seat not in voted]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the players who have not voted yet, or return None once they all have."""
        if silent := self._yet_to_vote(world):
            title = "Vote for a reward" if self.picks == 1 else "Vote for two rewards"
            return Ask(title=title, who=[hero.id for hero in silent], default={"close": True}, rule=RULE)
        return None

    def run(self, play: Play[Campaign]) -> Steps:
        """Count the votes that are in, and return the step that grants the first reward."""
        return _count_votes([list(ballot) for ballot in self.votes.values()], self.picks)

    def answer(self, form: Form[Campaign]) -> Steps:
        """Record one player's vote and keep the question open. The GM may instead close the vote, which counts it."""
        if form.seat.gm and form.flag("close", "Close the vote now, and count the votes so far"):
            form.will(
                f"Counts the votes without waiting for {listed(hero.name for hero in self._yet_to_vote(form.world))}"
            )
            play = form.done()
            play.say("The vote is closed.")
            return self.run(play)
        hero = form.actor(self._yet_to_vote(form.world), label="Vote for which hero?")
        labels = ["Your vote"] if self.picks == 1 else ["First reward", "Second reward"]
        vote = [form.choose(f"reward_{at}", label, REWARDS) for at, label in enumerate(labels, 1)]
        form.button = "Vote"
        wanted = dict.fromkeys(_VOTED_FOR[reward] for reward in vote)
        form.will(f"{hero.name} votes for {listed(wanted)}{', twice' if len(wanted) < len(vote) else ''}")
        form.done().say(f"{hero.name} votes: {listed(REWARDS[reward].lower() for reward in vote)}.")
        self.votes[hero.id] = vote
        return [self]


def _count_votes(ballots: list[list[Reward]], picks: int) -> Steps:
    """Count the ballots, and return the step that grants the leading reward, or no steps if `picks` is 0.

    That step asks the GM to break any tie, removes its reward from the ballots, and counts again for any remaining
    pick.
    """
    if not picks:
        return []
    # A ballot can name one reward twice, so "level once" and "level twice" are counted as separate candidates.
    tally = {
        (reward, times): sum(ballot.count(reward) >= times for ballot in ballots)
        for reward in REWARDS
        for times in range(1, picks + 1)
    }
    tied = [reward for (reward, _), count in tally.items() if count == max(tally.values())]
    # If there are enough picks for all the tied rewards, the GM does not need to break the tie.
    leading = tied[:1] if len(tied) <= picks else list(dict.fromkeys(tied))
    return [GrantReward(leading, ballots, picks - 1)]


class GrantReward(Step[Campaign], tag="fellowship.grant"):
    """Grants the reward that won the vote. If several are tied, it asks the GM to choose."""

    leading: list[Reward]
    # The ballots, and the number of rewards still to be granted after this one.
    ballots: list[list[Reward]] = []
    more: int = 0

    def ask(self, world: Campaign) -> Ask:
        """Ask the GM to break the tie. If only one reward leads, the question answers itself."""
        return Ask(title="Break the tie", auto_answer={} if len(self.leading) == 1 else None, rule=RULE)

    def answer(self, form: Form[Campaign]) -> Steps:
        """Give the reward in every scene, and then count the ballots again if another reward is due.

        A level goes to every living hero. Healing and refilled Gear go to one hero for each player.
        """
        reward = form.choose("reward", "The reward", {one: REWARDS[one] for one in self.leading})
        form.will(_GRANTED[reward])
        play = form.done()
        by_whom = " (the GM broke the tie)" if len(self.leading) > 1 else ""
        play.say_everywhere(f"The reward: {REWARDS[reward][0].lower()}{REWARDS[reward][1:]}{by_whom}.")
        world = play.world
        living = [hero for hero in world.fellowship() if hero.status != "dead"]
        for hero in living if reward == "level" else one_for_each_player(world, living):
            with world.in_scene(world.scene_of(hero)):
                _give_reward(play, hero, reward)
        for ballot in self.ballots:
            if reward in ballot:
                ballot.remove(reward)
        return _count_votes(self.ballots, self.more)


def _give_reward(play: Play[Campaign], hero: Hero, reward: Reward) -> None:
    """Raise one hero's level, or ask what they heal or refill. Any question is a separate action."""
    if reward == "level":
        level_up(play, hero)
    else:
        play.start("A reward", [HealOne(hero.id) if reward == "heal" else Refill(hero.id)])


class HealOne(Step[Campaign], tag="fellowship.heal_one"):
    """Asks a hero to heal one marked stat, of any hero or Companion."""

    hero: str

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player, or return None if nobody in sight is hurt. A choice of one answers itself."""
        marks, hero = marks_in_party(world, world.visible_characters()), world.hero(self.hero)
        if not marks:
            return None
        return Ask(
            title=f"{hero.name} heals a stat of any hero or Companion",
            who=[hero.id],
            default={},
            auto_answer={} if len(marks) == 1 else None,
            rule=RULE,
        )

    def run(self, play: Play[Campaign]) -> Steps:
        """Log that there is nobody to heal."""
        play.say(f"Nobody is hurt, so {play.world.hero(self.hero).name} has nothing to heal.")
        return []

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read which marked stat to heal, among those of the heroes and Companions in sight, and heal it."""
        marks = marks_in_party(form.world, form.world.visible_characters())
        healed = form.pick("heal", "Stat to heal", sorted(marks, key=lambda mark: mark.of.id != self.hero))
        form.will(f"Clears the mark on {healed.name}")
        heal(form.done(), healed)
        return []


class Refill(Step[Campaign], tag="fellowship.refill"):
    """Asks a hero which piece of their Gear gets all its Uses back."""

    hero: str

    def _spent(self, world: Campaign) -> list[Item]:
        """Return the hero's Gear that has fewer Uses than it started with."""
        return [item for item in world.hero(self.hero).gear if item.uses < item.starting_uses]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player, or return None if all their Gear is full. A choice of one answers itself."""
        spent, hero = self._spent(world), world.hero(self.hero)
        if not spent:
            return None
        return Ask(
            title=f"{hero.name} refills one piece of Gear",
            who=[hero.id],
            default={},
            auto_answer={} if len(spent) == 1 else None,
            rule=RULE,
        )

    def run(self, play: Play[Campaign]) -> Steps:
        """Log that there is no Gear to refill."""
        play.say(f"{play.world.hero(self.hero).name} has no Gear to refill.")
        return []

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read which piece of the hero's Gear to refill, even found Gear, and bring it back to its starting Uses."""
        item = form.pick(
            "item", "Gear to refill", self._spent(form.world), note=lambda item: f"{item.uses} of {item.starting_uses}"
        )
        form.will(f"Brings the {bare(item.name)} back to {counted(item.starting_uses, 'Use')}")
        form.done().say(f"{form.world.hero(self.hero).name} refills their {bare(item.name)}.")
        item.uses = item.starting_uses
        return []


@action(
    "Reward the heroes",
    group="Rewards",
    who="gm",
    rule=RULE,
    icon="trophy",
    for_all=True,
    keywords="level up xp experience advancement",
)
def reward(form: Form[Campaign]) -> Steps:
    """The heroes earn a reward for each of the Two Things: helping a community, and striking a blow against the
    Overlord. The players vote on the reward, and you break any tie.
    """
    # Logs what the heroes did, and starts a vote for one reward for each of the deeds.
    deeds = form.picks("deeds", "What did the heroes do?", DEEDS, least=1, called=DEEDS.__getitem__)
    how = form.sentence("how", "How did they do it?", required=False)
    form.title, form.button = "Reward the heroes", "Start the vote"
    form.done().say(" ".join([*(f"{DEEDS[deed]}." for deed in deeds), *([sentence(how)] if how else [])]))
    return [Vote(len(deeds))]
