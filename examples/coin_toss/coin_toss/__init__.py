from coin_toss import rules
from tableside import Counter, Game, Sheet, Stat, offer


class CoinToss(Game[rules.Tavern]):
    name = "Coin Toss"
    blurb = "Win a coin, then decide whether to push your luck."
    world = rules.Tavern
    chapters = (rules,)

    def sheet(self, context, character):
        nerve = Stat("Nerve", str(character.nerve), offers=[offer("Gamble", "gamble", character=character.id)])
        coins = Counter("Coins", character.coins)
        return Sheet(brief=[coins], parts=[nerve, coins])
