"""The character sheets of heroes and NPCs, as the page shows them."""

from tableside.engine.library import Library
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Element, Listing, Row, Sheet, Stat, Text, Track, offer
from tableside.engine.text import bare, signed, true_keys
from tableside.games.fellowship.advantages import plain_text
from tableside.games.fellowship.characters import HERO_STATUSES, OUTSIDER_STATUSES, AnyCharacter, Hero, Item, Outsider
from tableside.games.fellowship.content_types import ROLES, STATS
from tableside.games.fellowship.damage import orders_in_words
from tableside.games.fellowship.state import Advantage, Campaign
from tableside.kit.homebrew.sheets import homebrew_parts, with_conditions, with_rules


def advantage_row(context: SeatContext[Campaign], advantage: Advantage) -> Row:
    """Return the Advantage's row, with the buttons that this seat can use on it."""
    holder = context.world.hero(advantage.holder)
    offers = (
        [offer("End the distraction", "call_time", advantage=advantage.id)]
        if advantage.source == "briefly_busy"
        else []
    )
    if context.seat.gm or (context.world.plays(context.seat, holder) and not offers):
        offers.append(offer("Remove" if context.seat.gm else "Give up", "drop_advantage", advantage=advantage.id))
    tags = ["everyone" if advantage.is_busy else holder.name]
    tags += true_keys({"claimed": advantage.source == "claimed", "from the last scene": advantage.lapsed})
    return Row(advantage.name, tags=tags, offers=offers)


def _advantages_over(context: SeatContext[Campaign], character: AnyCharacter) -> Listing:
    """Return the list of the Advantages that any hero holds over the character."""
    return Listing(
        "Advantages over them",
        [advantage_row(context, one) for one in context.world.advantages if one.over.id == character.id],
    )


def _item_row(library: Library, hero: Hero, item: Item) -> Row:
    """Return the item's row, with its Uses and the GM's button to change it.

    If the hero is in play and the item is not lost, it also has a button for any action that its tags suggest.
    """
    offers = []
    if not item.lost and hero.status == "active":
        if item.has("Food"):
            offers.append(offer("Feast", "feast", character=hero.id))
        elif item.has("Ammo") or item.has("Melee"):
            offers.append(offer("Finish Them", "finish_them", character=hero.id, weapon=item.id))
        elif item.uses and item.has("Precious"):
            offers.append(offer("Give as a gift", "forge_bond", character=hero.id, gift=item.id))
        elif item.uses and not item.has("Armor"):
            offers.append(offer("Use", "use_gear", character=hero.id, item=item.id))
    offers.append(offer("Change", "correct_item", character=hero.id, item=item.id))
    size = max(item.uses, item.starting_uses)
    tags = item.tags + true_keys({"found": item.found, "lost": item.lost})
    return Row(
        item.name,
        with_rules(library, item, item.text),
        tags,
        item.lost,
        track=Track("Uses", item.uses, size, is_reserve=True) if size else None,
        offers=offers,
    )


def _bond_list(world: Campaign, hero: Hero) -> Listing:
    """Return the list of the hero's Bonds, with buttons to forge and erase them.

    A Bond with someone in sight also has a button to rewrite it.
    """
    rows = [
        Row(
            bond.text,
            tags=[world.partner_in(bond).name],
            offers=[offer("Rewrite", "forge_bond", character=hero.id, other=bond.other, rewrite=bond.id)]
            if world.is_in_sight(bond.other)
            else [],
        )
        for bond in hero.bonds
    ]
    offers = [offer("Forge a Bond", "forge_bond", character=hero.id)]
    if rows:
        offers.append(offer("Erase", "erase_bond", character=hero.id))
    return Listing("Bonds", rows, offers=offers)


def _gained_lists(context: SeatContext[Campaign], hero: Hero) -> list[Element]:
    """Return the sheet's lists of taken Advancements, Fellowship Moves, and answers from this scene."""
    describe = context.library.describe
    taken = [Row(one.name, describe(one)) for one in hero.options if one.taken]
    held = (one for one in context.world.communities if one.holder == hero.id)
    moves = [Row(one.move.name, describe(one.move), [one.name]) for one in held if one.move]
    answers = [
        Row(
            plain_text(one.name),
            one.question,
            offers=[offer("Make it an Advantage", "advantage", character=hero.id, answer=one.name)],
        )
        for one in hero.answers
    ]
    return [Listing("Advancements", taken), Listing("Fellowship Moves", moves), Listing("Answers this scene", answers)]


def _stat_buttons(world: Campaign, hero: Hero) -> list[Element]:
    """Return the hero's four stats for the sheet. While the hero is in play, each offers to roll Overcome with it."""
    return [
        Stat(
            name,
            signed(hero.score(stat)),
            marked=stat in hero.marks,
            offers=[offer("Overcome", "overcome", character=hero.id, stat=stat)] if hero.status == "active" else [],
        )
        for stat, name in world.stat_names().items()
    ]


def _hero_summary(context: SeatContext[Campaign], hero: Hero) -> Sheet:
    """Return the hero's short sheet: their level, marks, status and stats, and the Advantages over them."""
    offers = []
    if hero.status != "dead" and not context.world.plays(context.seat, hero):
        offers.append(offer("Bond", "forge_bond", other=hero.id))
    if hero.status == "active":
        offers.append(offer("Damage", "damage", target=hero.id))
    return Sheet(
        group="The fellowship",
        subtitle=" · ".join(filter(None, [f"Level {hero.level} {bare(hero.playbook)}", hero.people])),
        vitals=[Track("Marks", len(hero.marks), len(STATS))],
        tags=true_keys({HERO_STATUSES[hero.status]: hero.status != "active", "finishing the last scene": hero.behind}),
        absent="Out of the story" if context.world.is_replaced(hero) else "",
        brief=[*_stat_buttons(context.world, hero), _advantages_over(context, hero)],
        offers=offers,
    )


def _hero_sheet(context: SeatContext[Campaign], hero: Hero) -> Sheet:
    """Return the hero's full sheet, which adds their Gear, Bonds, Advancements, standing order and the GM's buttons."""
    world, id, shown = context.world, hero.id, _hero_summary(context, hero)
    gear = Listing(
        "Gear",
        [_item_row(context.library, hero, item) for item in hero.items],
        offers=[offer("Give away or drop", "pass_gear", character=id)],
    )
    orders = Text("When damaged", orders_in_words(world, hero), offers=[offer("Change", "orders", character=id)])
    to_come = Listing(
        "Advancements not yet taken",
        [Row(one.name, context.library.describe(one)) for one in hero.options if not one.taken],
        folded=True,
    )
    shown.parts = [*_stat_buttons(world, hero), *homebrew_parts(context, hero), gear, _bond_list(world, hero)]
    shown.parts += [*_gained_lists(context, hero), orders, to_come]
    shown.more = [
        offer("Mark or heal", "set_marks", character=id),
        offer("Give Gear", "give", character=id),
        offer("Add or remove an Advancement", "write_advancement", character=id),
        offer("Give an Advancement", "give_advancement", character=id),
        offer("Give a level", "give_level", characters=[id]),
    ]
    return shown


def _outsider_group(outsider: Outsider) -> str:
    """Return the heading under which the list of characters shows the NPC."""
    if outsider.status != "active":
        return "Out of the story"
    if outsider.is_companion:
        return "Companions"
    return "Others" if outsider.role == "other" else "Enemies"


def _outsider_sheet(context: SeatContext[Campaign], outsider: Outsider) -> Sheet:
    """Return an NPC's sheet, with their stats, the Advantages over them, the Bonds with them, and this seat's buttons.

    It always includes the stats, even secret ones. The engine hides those afterwards, and gives players only the
    sheet's `tags`, `offers` and `public`.
    """
    id, is_active = outsider.id, outsider.status == "active"
    stats = Listing(
        "", [Row(stat.name, tags=["marked"] if stat.marked else [], struck=stat.marked) for stat in outsider.stats]
    )
    advantages = _advantages_over(context, outsider)
    if context.seat.gm:
        offers = [offer("Damage", "damage", target=id)]
    elif outsider.is_companion:
        offers = [
            offer("Ask for help", "bound_in_service", companion=id),
            offer("Forge a Bond", "forge_bond", other=id),
        ]
    elif outsider.role == "other":
        offers = [offer("Talk Sense", "talk_sense", target=id), offer("Forge a Bond", "forge_bond", other=id)]
    else:
        offers = [offer("Finish Them", "finish_them", target=id), offer("Keep Them Busy", "keep_them_busy", target=id)]
    holders = filter(context.world.is_visible_from_here, context.world.fellowship())
    held = [Row(bond.text, tags=[hero.name]) for hero in holders for bond in hero.bonds_with(outsider)]
    is_leader = outsider.role in ("overlord", "general")
    tags = true_keys({ROLES[outsider.role]: is_leader, "outclasses the heroes": outsider.outclasses})
    return Sheet(
        group=_outsider_group(outsider),
        subtitle="A Companion" if outsider.is_companion else ROLES[outsider.role],
        tags=tags if is_active else [OUTSIDER_STATUSES[outsider.status].lower()],
        brief=[*(Stat(stat.name, "", marked=stat.marked) for stat in outsider.stats), advantages] if is_active else [],
        vitals=[Track("Marks", len(outsider.stats) - len(outsider.unmarked), len(outsider.stats))] if is_active else [],
        absent="Out of the story" if not is_active else "" if context.world.is_here(outsider) else "Elsewhere",
        public=[advantages],
        parts=[stats, advantages, Listing("Bonds with them", held)],
        offers=offers if is_active else [],
        more=[offer("Stats and marks", "set_marks", character=id)],
    )


def sheet(context: SeatContext[Campaign], character: AnyCharacter) -> Sheet:
    """Return the full sheet of a hero or an NPC. It includes even secret stats, which the engine hides afterwards."""
    if isinstance(character, Hero):
        return with_conditions(context, character, _hero_sheet(context, character))
    shown = summary(context, character)
    shown.parts[1:1] = homebrew_parts(context, character)
    return shown


def summary(context: SeatContext[Campaign], character: AnyCharacter) -> Sheet:
    """Return the sheet that the list of characters shows. For a hero it is a short one.

    For an NPC it is the full sheet, apart from the traits, moves and counters that `sheet` adds.
    """
    shown = _hero_summary(context, character) if isinstance(character, Hero) else _outsider_sheet(context, character)
    return with_conditions(context, character, shown)
