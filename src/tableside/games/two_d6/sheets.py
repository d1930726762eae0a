"""The sheets, panels and suggested actions of 2D6."""

from msgspec import structs

from tableside.engine.library import Library
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Counter, Element, Listing, Offer, Panel, Row, Sheet, Stat, Text, Track, offer
from tableside.engine.text import bare, counted, signed
from tableside.games.two_d6.adventurers import ATTACHED_HANDS, PACK_HANDS, STATUSES, Adventurer, Item, bulk_of
from tableside.games.two_d6.combat import sunderable
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.wounds import describe_wound, wound_names
from tableside.kit.heroes import suggest
from tableside.kit.homebrew.sheets import homebrew_parts, suggested_moves, with_conditions, with_rules
from tableside.kit.turns import turn_panel


def _conditions(world: Adventure, character: Adventurer) -> list[str]:
    """Return the tags for a character's current conditions, such as "prone" and "aided".

    Someone who is dead or has left gets only the tag that says so.
    """
    if not character.is_active:
        return [STATUSES[character.status].lower()]
    tags = [
        name for name in ("unconscious", "prone", "pinned", "defending", "aiming", "hiding") if getattr(character, name)
    ]
    if other := world.find(character.grappling):
        tags.append(f"grappling {other.name}")
    if departed := world.find(character.legacy):
        tags.append(f"{departed.name}’s Legacy")
    return tags + (["aided"] if character.aided_by else [])


def _item_row(library: Library, item: Item, owner: Adventurer | None = None, in_reach: bool = True) -> Row:
    """Return an item's row, with buttons to attack with it, move it, and change or repair it.

    `owner` is the character who would use the buttons, or None if anyone may take the item. Only an unbroken weapon
    that the owner has outside a pack can attack. A natural weapon, or an item that is not `in_reach`, cannot be moved.
    """
    whose: dict[str, str] = {"character": owner.id} if owner else {}
    offers = []
    if owner and item.kind == "weapon" and item in owner.items and not item.broken:
        offers.append(offer("Attack", "attack", weapon=item.id, **whose))
    if in_reach and not item.natural:
        offers.append(offer("Move" if owner else "Pick up", "move_item", item=item.id, **whose))
    offers.append(
        offer("Repair", "correct_item", item=item.id, broken=False)
        if item.broken
        else offer("Change", "correct_item", item=item.id)
    )
    return Row(
        item.name,
        with_rules(library, item, item.text),
        item.tags() + (["broken"] if item.broken else []),
        struck=item.broken,
        offers=offers,
    )


def _item_rows(
    library: Library, items: list[Item], owner: Adventurer | None = None, in_reach: bool = True
) -> list[Row]:
    """Return a row for each item and for its contents.

    A pack's row shows its total Hands, so that the column adds up.
    """
    rows = []
    for item in items:
        rows.append(
            _item_row(library, structs.replace(item, hands=item.bulk) if item.contents else item, owner, in_reach)
        )
        for inner in item.contents:
            rows.append(row := _item_row(library, inner, owner, in_reach))
            row.tags = [*(tag for tag in row.tags if tag != inner.size_in_words()), f"in the {bare(item.name)}"]
    return rows


def _gear_lists(library: Library, character: Adventurer) -> list[Element]:
    """Return the sheet's lists of what the character holds, has attached, wears and has in their pack.

    The list of what they hold is there even if it is empty.
    """
    held, attached, owner = character.at("held"), character.at("attached"), character if character.is_up else None
    lists: list[Element] = [
        Listing(
            "In hand", _item_rows(library, held, owner), f"{bulk_of(held)} of {counted(character.can_hold, 'Hand')}"
        )
    ]
    if attached:
        lists.append(
            Listing("Attached", _item_rows(library, attached, owner), f"{bulk_of(attached)} of {ATTACHED_HANDS} Hands")
        )
    if worn := character.at("worn") + character.at("trinket"):
        lists.append(Listing("Worn", [_item_row(library, item, owner) for item in worn]))
    if pack := character.pack:
        lists.append(
            Listing(
                "In the pack",
                _item_rows(library, pack.contents, owner),
                f"{bulk_of(pack.contents)} of {PACK_HANDS} Hands",
            )
        )
    return lists


def _ability_list(context: SeatContext[Adventure], character: Adventurer) -> Listing:
    """Return the sheet's list of the character's Abilities, with the GM's button to give or remove one."""
    rows = [Row(ability.name, context.library.describe(ability)) for ability in character.abilities]
    return Listing("Abilities", rows, offers=[offer("Give or remove", "ability", character=character.id)])


def _wound_list(world: Adventure, character: Adventurer) -> Listing:
    """Return the sheet's list of the character's Wounds, with buttons to mend and change each one."""
    rows, names = [], wound_names(character)
    for wound in character.wounds:
        offers = (
            [offer("Mend", "mend", patient=character.id, wound=wound.id)]
            if character.is_active and not wound.tried
            else []
        )
        offers.append(offer("Change", "wound", character=character.id, wound=wound.id))
        rows.append(
            Row(
                describe_wound(world, wound, names[wound.id]),
                wound.text,
                tags=["already tried"] if wound.tried else [],
                offers=offers,
            )
        )
    return Listing("Injuries", rows)


def _sundering(character: Adventurer) -> Text:
    """Return the part of a sheet that shows the character's standing order for sundering."""
    names = {"never": "Never sunder."} | {item.id: f"Sunder the {bare(item.name)}." for item in sunderable(character)}
    order = names.get(character.sunder, "Ask me whether to sunder (break) an item to stop the hit.")
    return Text("When hit", order, offers=[offer("Change", "orders", character=character.id)])


def _sides_played(context: SeatContext[Adventure]) -> set[bool]:
    """Return the sides on which this seat plays someone: True for the party, and False for the enemies.

    In a fight, only the characters whose turn it is count.
    """
    world = context.world
    return {one.is_party for one in world.fight.up() or world.in_play() if world.plays(context.seat, one)}


def _vitals(world: Adventure, character: Adventurer) -> tuple[Track, list[Counter]]:
    """Return a character's Wounds track, and their counters for Avoid, Armor and Fate, in that order.

    Fate is left out for an NPC who has none.
    """
    note = f"Passes out at {counted(character.can_bear + 1, 'Wound')}"
    # The last box is the Wound that knocks them out, so that nobody fights on with every box full.
    wounds = Track("Wounds", len(character.wounds), character.can_bear + 1, note)
    guard = [Counter("Avoid", character.avoid(world.house_rules)), Counter("Armor", character.armor)]
    if character.hero or character.fate > 0:
        guard.append(Counter("Fate", character.fate))
    return wounds, guard


def summary(context: SeatContext[Adventure], character: Adventurer) -> Sheet:
    """Return the short form of a character's sheet, for the list of characters.

    It includes their numbers even if those are secret. The engine hides them afterwards.
    """
    wounds, guard = _vitals(context.world, character)
    is_opponent = (not character.is_party) in context.once(_sides_played)
    shown = Sheet(
        group="The party" if character.is_party else "Enemies",
        subtitle=", ".join(ability.name for ability in character.abilities),
        tags=_conditions(context.world, character),
        brief=[wounds, *guard] if character.is_active else [*guard[2:]],
        vitals=[wounds, *guard[2:]] if character.is_active else [*guard[2:]],
        is_out=not character.is_up,
        absent="Out of the story" if context.world.is_replaced(character) else "",
        offers=[offer("Attack", "attack", target=character.id)] if is_opponent and character.is_up else [],
    )
    return with_conditions(context, character, shown)


def sheet(context: SeatContext[Adventure], character: Adventurer) -> Sheet:
    """Return a character's full sheet. It includes even secret numbers, which the engine hides afterwards."""
    id, rules, shown = character.id, context.world.house_rules, summary(context, character)
    for attribute, name in context.world.attributes().items():
        note = ", ".join(f"{signed(mod.value)} {mod.reason}" for mod in character.penalties(attribute, rules))
        offers = [offer("Check", "check", character=id, attribute=attribute)] if character.is_up else []
        shown.parts.append(Stat(name, signed(character.score(attribute, rules)), note, offers=offers))
    wounds, guard = _vitals(context.world, character)
    talents = Listing("Talents", [Row(talent) for talent in character.talents])
    shown.parts += [*guard, wounds, _wound_list(context.world, character), *homebrew_parts(context, character), talents]
    shown.parts += [_ability_list(context, character), *_gear_lists(context.library, character)]
    if character.is_skilled:
        shown.parts.append(_sundering(character))
    shown.more = [offer("Give loot", "give", character=id), offer("Add a Wound", "wound", character=id)]
    if character.is_active:
        shown.more.append(offer("Leave the story", "retire", character=id))
    return shown


def panels(context: SeatContext[Adventure]) -> list[Panel]:
    """Return the panel for the turn order in a fight, and one for any beasts, carts and items on the ground."""
    world, library = context.world, context.library
    piles: list[Element] = []
    for carrier in world.carriers:
        note = "left behind" if carrier.left_behind else f"{bulk_of(carrier.items)} of {counted(carrier.hands, 'Hand')}"
        offers = [
            offer("Fetch" if carrier.left_behind else "Leave behind", "leave_carrier", carrier=carrier.id),
            offer("Change", "correct_carrier", carrier=carrier.id),
        ]
        piles.append(
            Listing(
                carrier.name, _item_rows(library, carrier.items, in_reach=not carrier.left_behind), note, offers=offers
            )
        )
    if world.ground:
        piles.append(
            Listing("On the ground", _item_rows(library, world.ground), offers=[offer("Clear", "clear_ground")])
        )
    return turn_panel(context) + ([Panel("Items nearby", piles)] if piles else [])


def _gm_suggestions(world: Adventure) -> list[Offer]:
    """Return the GM's suggested actions, the likeliest first."""
    check, add, harm = (
        offer("Call for a check", "call_check"),
        offer("Add an NPC", "add_enemy"),
        offer("Deal damage", "harm"),
    )
    award = offer("Award Fate", "award")
    if world.turns:
        return [harm, add, offer("End the fight", "end_fight"), check, award, offer("Skip the turn", "end_turn")]
    standing = [one for one in world.in_play() if one.is_up]
    fight = [offer("Start a fight", "start_fight")] if len({one.is_party for one in standing}) > 1 else []
    rest = [offer("Rest", "rest")] if any(hero.wounds for hero in world.heroes()) else []
    rewards = [award, offer("Give loot", "give")] if world.heroes() else []
    scene = offer("Start a scene", "scene")
    usual = [add, check, scene] if world.scene.title else [scene, add, check]
    return [*fight, *usual, *rest, harm, *rewards]


def suggestions(context: SeatContext[Adventure]) -> list[Offer]:
    """Return buttons for what the seat most likely wants now, best first. The view drops any that are unavailable."""
    own = suggested_moves(context)
    is_anyone_wounded = any(one.is_party and one.wounds for one in context.world.in_play())
    mend = [offer("Mend a Wound", "mend")] if is_anyone_wounded else []
    return suggest(
        context,
        gm=_gm_suggestions(context.world),
        player=[offer("Roll a check", "check"), *mend, *own],
        on_turn=[
            offer("Play the enemies’ turn", "enemies_turn"),
            offer("Stand up", "stand"),
            offer("Wrestle", "wrestle"),
            offer("Attack", "attack"),
            offer("Maneuver", "maneuver"),
            *own,
            offer("End turn", "end_turn"),
        ],
        between_heroes=[offer("Lend a Legacy", "legacy")],
    )
