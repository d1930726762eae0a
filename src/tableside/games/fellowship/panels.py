"""The panels that show the campaign as a whole, and the actions that the page suggests."""

from msgspec import structs

from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Grid, Listing, Offer, Panel, Row, Stat, Text, Track, offer
from tableside.engine.text import counted, true_keys
from tableside.games.fellowship.characters import Hero
from tableside.games.fellowship.communities import can_grant_move
from tableside.games.fellowship.favors import is_creditor, known_favors
from tableside.games.fellowship.plans import DONE
from tableside.games.fellowship.sheets import advantage_row
from tableside.games.fellowship.state import STAGES, Campaign, Community
from tableside.kit.heroes import suggest
from tableside.kit.homebrew.sheets import suggested_moves


def _bond_cell(world: Campaign, holder: Hero, other: Hero) -> Stat:
    """Return the cell of the Bonds grid that shows the Bonds which `holder` has with `other`.

    It is empty if they are the same hero, and shows "?" if the holder is in another private scene.
    """
    if holder is other:
        return Stat("", "")
    if not world.is_visible_from_here(holder):
        return Stat(f"{holder.name} is in a private scene", "?")
    bonds = holder.bonds_with(other)
    return Stat(
        f"{holder.name} holds {counted(len(bonds), 'Bond')} with {other.name}",
        "●" * len(bonds) or "–",
        " ".join(bond.text for bond in bonds),
        offers=[offer("Forge a Bond", "forge_bond", character=holder.id, other=other.id)],
    )


def _bonds_panel(world: Campaign) -> list[Panel]:
    """Return a list with the panel for the grid of Bonds between heroes. It is empty if there are fewer than two."""
    heroes = world.fellowship()
    cells = [[_bond_cell(world, holder, other) for other in heroes] for holder in heroes]
    note = (
        "Each ● is a Bond that the hero on the left has with the hero above. Two heroes who work together roll with "
        "Hope (the best 2 of 3 dice) if each has a Bond with the other. Otherwise they roll with Despair (the worst 2)."
    )
    return [Panel("Bonds", [Grid("", [hero.name for hero in heroes], cells, note)])] if len(heroes) > 1 else []


def _favor_rows(context: SeatContext[Campaign]) -> list[Row]:
    """Return a row for each favor that the seat may see, with buttons to settle it or call it in."""
    world, rows = context.world, []
    for favor in known_favors(context):
        debtor = world.hero(favor.debtor)
        offers = [offer("Settle", "settle_favor", favor=favor.id)] if world.plays(context.seat, debtor) else []
        offers += [offer("Call in", "call_favor", favor=favor.id)] if is_creditor(context.seat, world, favor) else []
        label = f"{debtor.name} owes {world.name_of(favor.to)}"
        rows.append(Row(label, favor.demand or favor.name, ["called in"] if favor.demand else [], offers=offers))
    return rows


def _community_row(context: SeatContext[Campaign], community: Community) -> Row:
    """Return the community's row. Players see its need only after the GM has revealed it."""
    world, id = context.world, community.id
    text = [f"Need: {community.need}"] if community.need_known or context.seat.gm else []
    holder = world.find(community.holder)
    if community.move and holder:
        text.append(f"{holder.name} has {community.move.name}.")
    tags = true_keys({"destroyed": community.destroyed, "Fellowship": community.has_fellowship})
    offers = [] if community.need_known else [offer("Reveal the need", "reveal_need", community=id)]
    if community.has_fellowship and (context.seat.gm or (holder and world.plays(context.seat, holder))):
        offers.append(offer("End the Fellowship", "end_fellowship", community=id))
    if can_grant_move(context, community):
        offers.append(offer("Grant Fellowship", "grant_fellowship", community=id))
    offers.append(offer("Change", "correct_community", community=id))
    return Row(community.name, "\n".join(text), tags, community.destroyed, offers=offers)


def panels(context: SeatContext[Campaign]) -> list[Panel]:
    """Return the panels that the seat sees, leaving out any that would be empty.

    They show Bonds, loot, Advantages over things, dangers held off, favors, plans, communities and the scene's state.
    """
    world = context.world
    lists = {
        "Found here": [
            Row(one.name, context.library.describe(one), offers=[offer("Take", "take_find", item=one.id)])
            for one in world.finds
        ],
        "Other Advantages": [
            structs.replace(advantage_row(context, one), text=f"Over {one.over.name}")
            for one in world.advantages
            if one.over.is_thing
        ],
        "Dangers held off for now": [
            Row(
                one.name,
                offers=[
                    offer("Bring it back", "threat", stopgap=one.id),
                    offer("Dismiss", "drop_stopgap", stopgap=one.id),
                ],
            )
            for one in world.stopgaps
        ],
        "Favors owed": _favor_rows(context),
        "The Overlord’s plans": [
            Row(
                plan.name,
                f"{STAGES[plan.stage]}, against {plan.target}",
                [] if plan.stage else ["secret"],
                track=Track("Stage", plan.stage + 1, len(STAGES)),
                offers=[offer("Advance" if plan.stage < DONE else "Change", "advance_plan", plan=plan.id)],
            )
            for plan in world.plans
            if plan.stage or context.seat.gm
        ],
        "Communities": [_community_row(context, community) for community in world.communities],
    }
    shown = _bonds_panel(world) + [Panel(label, [Listing("", rows)]) for label, rows in lists.items() if rows]
    if world.between_scenes:
        shown.append(Panel("Between scenes", [Text("", "The heroes can Feast now, to heal.")], first=True))
    if world.overlord_present:
        warning = Text("", "The Overlord makes an offer to any hero who is Taken Out.")
        shown.append(Panel("The Overlord is here", [warning], first=True))
    return shown


def _gm_suggestions(world: Campaign) -> list[Offer]:
    """Return the GM's suggested actions: preparation between scenes, and threats and damage during one."""
    scene, add = offer("Start a scene", "scene"), offer("Add an NPC", "add_enemy")
    rewards = [offer("Reward the heroes", "reward"), offer("Recover", "recover")]
    if world.between_scenes or not world.scene.title:
        return [scene, add, offer("Add a plan", "hatch_plan"), offer("Add a community", "add_community"), *rewards]
    return [
        offer("Pose a threat", "threat"),
        add,
        offer("Deal damage", "damage"),
        offer("Demand a price", "demand_price"),
        offer("End a distraction", "call_time"),
        offer("End the scene", "end_scene"),
        scene,
        *rewards,
    ]


def suggestions(context: SeatContext[Campaign]) -> list[Offer]:
    """Return buttons for what the seat most likely wants now, best first. The view drops any that are unavailable."""
    world = context.world
    mine = [hero for hero in world.living() if world.plays(context.seat, hero)]
    if any(map(world.foes_of, mine)) and not world.between_scenes:
        moves = [offer("Finish Them", "finish_them"), offer("Keep Them Busy", "keep_them_busy")]
    else:
        moves = [
            offer("Look Closely", "look_closely"),
            *([offer("Feast", "feast")] if any(hero.marks for hero in mine) else []),
        ]
    return suggest(
        context,
        gm=_gm_suggestions(world),
        player=[
            *moves,
            *suggested_moves(context),
            offer("Meet Death", "meet_death"),
            offer("Forge a Bond", "forge_bond"),
        ],
    )
