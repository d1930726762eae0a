"""Communities, their needs, and the Fellowship that they give.

A community that the heroes help gives them its Fellowship, which lets one hero pick a special Fellowship Move. The hero
keeps that Move until the Fellowship ends or the community is destroyed.
"""

from tableside.engine.actions import action
from tableside.engine.editing import Edit, wants_removal
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, listed, sentence
from tableside.engine.world import by_id
from tableside.games.fellowship.content_types import FellowshipMove, Gear, with_rule_text
from tableside.games.fellowship.gear import equip
from tableside.games.fellowship.state import Campaign, Community

OFFERED = 3


def end_fellowship_with(play: Play[Campaign], community: Community) -> None:
    """End the community's Fellowship, take away the Move that it granted, and log it.

    The holder's sheet loses the Move and its Gear after the step, in `update_communities`.
    """
    play.say(
        f"The Fellowship of {community.name} is lost{f', and with it {community.move.name}' if community.move else ''}."
    )
    community.has_fellowship, community.move, community.holder = False, None, None


def update_communities(play: Play[Campaign]) -> None:
    """Apply the consequences of any change to the communities.

    A destroyed community loses its Fellowship, and a community whose Move's holder is dead or gone can grant a Move
    again. Neither happens while this scene is private. Plans follow a community's new name. For the heroes in this
    scene, the lists of Fellowship Moves are rebuilt, and Gear that came with a lost Move is removed.
    """
    world = play.world
    living = {hero.id for hero in world.fellowship()}
    # Everyone can see the communities, so changing one here would reveal what happened in a private scene.
    for community in () if world.is_private else world.communities:
        if community.destroyed and community.has_fellowship:
            end_fellowship_with(play, community)
        elif community.move and community.holder not in living:
            play.say(f"No hero has {community.move.name} any more. {community.name} can grant a new Fellowship Move.")
            community.move = community.holder = None
    names, giving = {one.id: one.name for one in world.communities}, {one.id for one in world.communities if one.move}
    for plan in world.plans:
        plan.target = names.get(plan.community or "", plan.target)
    for hero in world.heroes_here():
        hero.fellowship_moves = [one.move for one in world.communities if one.move and one.holder == hero.id]
        for item in [item for item in hero.items if item.granted_by and item.granted_by not in giving]:
            hero.items.remove(item)
            play.say(f"{hero.name} loses the {bare(item.name)}, which came with the Move.")


class PickMove(Step[Campaign], tag="fellowship.pick_move"):
    """Asks a hero which Fellowship Move they take from a community."""

    hero: str
    community: str
    moves: list[FellowshipMove]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player, or return None if the hero has died or the community's Fellowship has ended."""
        community = by_id(world.communities, self.community)
        hero = world.hero(self.hero)
        if not community.has_fellowship or hero.status == "dead":
            return None
        return Ask(
            title=f"{hero.name} picks a Fellowship Move from {community.name}", who=[hero.id], rule="Communities"
        )

    def answer(self, form: Form[Campaign]) -> Steps:
        """Record the chosen Move and its holder on the community, and give the hero any Gear that the Move brings."""
        hero, community = form.world.hero(self.hero), by_id(form.world.communities, self.community)
        move = form.pick("move", "Move", self.moves, note=form.library.describe)
        form.will(
            f"{hero.name} gains {move.name}, and keeps it while the heroes have the Fellowship of {community.name}"
        )
        play = form.done()
        community.move, community.holder = move, hero.id
        play.say(with_rule_text(f"{hero.name} gains {move.name} from {community.name}", play.library.describe(move)))
        if gear := form.library.find(Gear, move.gear or ""):
            equip(play.world, hero, gear).granted_by = community.id
        return []


@action("Add a community", group="The world", who="gm", rule="Communities", icon="house", for_all=True)
def add_community(form: Form[Campaign]) -> None:
    """Add a village or a people that the heroes can help. Only you see what it needs, until you reveal it."""
    name, need = (
        form.text("name", "Name"),
        form.sentence("need", "What it needs", help="For example: A cure for the fever"),
    )
    play = form.done()
    play.world.communities.append(Community(id=play.world.new_id("m"), name=name, need=need))
    play.say(f"The heroes hear of {name}.")


@action("Reveal a need", who="gm", rule="Communities", for_all=True)
def reveal_need(form: Form[Campaign]) -> None:
    """Tell the players what a community needs. Do this once the heroes have spent some time there."""
    untold = [one for one in form.world.communities if not one.need_known]
    community = form.pick(
        "community",
        "Community",
        untold,
        note=lambda one: one.need,
        none="No community has a need that is still secret.",
    )
    form.done().say(f"{community.name} is in need: {sentence(community.need)}")
    community.need_known = True


def can_grant_move(context: SeatContext[Campaign], community: Community) -> bool:
    """Whether the community can grant a Fellowship Move: it is not destroyed, and no hero holds or is picking one."""
    return not (community.destroyed or community.move) and all(
        step.community != community.id for step in context.waiting(PickMove)
    )


@action("Grant Fellowship", group="Rewards", who="gm", rule="Communities", icon="house-heart", for_all=True)
def grant_fellowship(form: Form[Campaign]) -> Steps:
    """A grateful community rewards the heroes. Choose three Fellowship Moves to offer, and the hero who picks one. That
    should be whoever is closest to the community, or helped it most.
    """
    world = form.world
    open_to_it = [one for one in world.communities if can_grant_move(form.context, one)]
    community = form.pick(
        "community", "Community", open_to_it, none="No community can grant its Fellowship now. Add a community first."
    )
    hero = form.pick("hero", "Who picks", world.fellowship(), none="There is no hero.")
    known = form.library.all(FellowshipMove)
    moves = form.picks(
        "moves",
        "Three Moves to offer",
        known,
        least=OFFERED,
        most=OFFERED,
        default=known[:OFFERED],
        note=form.library.describe,
    )
    play = form.done()
    community.has_fellowship = True
    play.say(
        f"{community.name} gives its Fellowship. {hero.name} picks from {listed((move.name for move in moves), 'or')}."
    )
    return [PickMove(hero.id, community.id, moves)]


@action("End a community’s Fellowship", rule="Communities", for_all=True)
def end_fellowship(form: Form[Campaign]) -> None:
    """The heroes give up or betray a community, and lose the Fellowship Move that it gave them."""
    # The GM can end any community's Fellowship, and a player only one whose Move their hero holds.
    world = form.world
    held = [
        one
        for one in world.communities
        if one.has_fellowship
        and (form.seat.gm or any(form.plays(hero) for hero in world.fellowship() if hero.id == one.holder))
    ]
    community = form.pick("community", "Community", held, none="You have no Fellowship Move.")
    how = form.pick("how", "The heroes", ["give up", "betray"])
    if community.move:
        form.warn(f"The heroes lose {community.move.name}, and any Gear that came with it.")
    play = form.done()
    play.say(f"The heroes {how} {community.name}.")
    end_fellowship_with(play, community)


@action("Change a community", who="gm", rule="Communities", for_all=True, minor=True)
def correct_community(form: Form[Campaign]) -> None:
    """Rename a community, change what it needs, or remove it."""
    community = form.pick("community", "Community", form.world.communities, none="There is no community.")
    if wants_removal(form):
        form.done().say(f"{community.name} is removed from the communities.")
        form.world.communities.remove(community)
        return
    edit = Edit(form, community)
    need = form.sentence("need", "What it needs", community.need)
    play = form.save()
    for change in edit.apply():
        play.say(change.about(community.name))
    if need != community.need:
        community.need = need
        play.say(f"{community.name} is in need: {sentence(need)}", gm_only=not community.need_known)
