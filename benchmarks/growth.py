"""How cost grows with a table's log, its finished scenes, its cast, its pages and its pictures: python benchmarks/growth.py"""

import gzip
import io
import statistics
import tempfile
import time
from functools import partial

from harness import PLAY, ROOT, Seat, client, long_campaign, tableside
from PIL import Image


def medians(jobs, times):
    """The median time of each job, in milliseconds, with the jobs taking turns."""
    took = [[] for _ in jobs]
    for _ in range(times):
        for job, seconds in zip(jobs, took, strict=True):
            start = time.perf_counter()
            job()
            seconds.append(time.perf_counter() - start)
    return [statistics.median(seconds) * 1000 for seconds in took]


def with_cast(http, game):
    """The GM's view, on each turn of a round, with the worst reported: who is up decides how much there is to offer."""
    gms, ratios = [Seat.found(http, game) for _ in range(2)], []

    def view(gm):
        return http.get(gm.path, headers=gm.bearer).raise_for_status()

    for gm, size in zip(gms, (30, 300), strict=True):
        while (missing := size - len(view(gm).json()["sheets"])) > 0:
            gm.do(http, "add_enemy", {"count": min(30, missing)})
    for _ in range(4):
        small, large = medians([lambda gm=gm: view(gm) for gm in gms], 9)
        ratios.append((large / small, small, large))
        for gm in gms:
            gm.do(http, "end_turn", {})
    ratio, small, large = max(ratios)
    print(
        f"the GM's view in a {game} fight: {small:.0f} ms with 30 characters, {large:.0f} ms with 300: {ratio:.1f} times"
    )


def downloads(http, gm):
    paths = [f"/t/{gm.table}/story?format=markdown", f"/t/{gm.table}/export"]
    story, export = medians(
        [lambda path=path: http.get(path, headers=gm.cookie).raise_for_status() for path in paths], 3
    )
    print(
        f"a Markdown transcript of 100,000 entries: {story:,.0f} ms, the export {export:,.0f} ms: {story / export:.2f} times"
    )


def with_age(http, young, old):
    def command(gm):
        gm.do(http, *PLAY["2d6"])

    def page(gm):
        return http.get(f"/t/{gm.table}", headers=gm.cookie).raise_for_status()

    players = {gm: gm.company(http, 2)[1] for gm in (young, old)}

    def players_page(gm):
        page(players[gm])

    def newest_log(gm):
        http.get(f"{gm.path}/log?after={1000 if gm is young else 100_000}", headers=gm.bearer).raise_for_status()

    for work in (command, page, players_page, newest_log):
        short, long = medians([lambda gm=gm, work=work: work(gm) for gm in (young, old)], 100)
        print(
            f"{work.__name__}: {short:.1f} ms at 1,000 entries, {long:.1f} ms at 100,000 and 500 finished scenes: "
            f"{long / short:.2f} times"
        )
    files = sum(len(gzip.compress(path.read_bytes(), 5)) for path in ROOT.glob("src/tableside/web/static/*"))
    print(
        f"the table page, with every style and script, compressed: {(page(old).num_bytes_downloaded + files) / 1000:.0f} KB"
    )


def with_prep(http, pages=1000, pictures=500):
    """Two tables whose stories end alike. One also has the pages, each with links, and the pictures, which they show."""
    bare, full = tables = [Seat.found(http, "2d6") for _ in range(2)]
    ids = []
    for number in range(pictures):
        file = io.BytesIO()
        Image.effect_noise((400, 300), 10 + number % 50).save(file, "JPEG")
        ids.append(http.post(f"{full.path}/images", content=file.getvalue(), headers=full.bearer).json()["id"])
    for number in range(pages):
        text = f"See [[Place {number // 2}]] and [[Old Marta]]. " + "Some words about it. " * 100
        page = {"title": f"Place {number}", "text": text, "images": [ids[number % pictures]], "secret": number % 3 == 0}
        full.do(http, "write_page", page)
    for gm in tables:
        for number in range(50):
            gm.do(http, *PLAY["2d6"])
            gm.do(http, "post", {"text": "Ask [[Old Marta]].", "images": ["map"] * (number % 5 == 0)})
    players = {gm: gm.company(http, 2)[1] for gm in tables}
    jobs = {
        "a command": lambda gm: gm.do(http, *PLAY["2d6"]),
        "a post with a link": lambda gm: gm.do(http, "post", {"text": "Ask [[Old Marta]]."}),
        "the GM's page": lambda gm: http.get(f"/t/{gm.table}", headers=gm.cookie).raise_for_status(),
        "a player's page": lambda gm: http.get(f"/t/{gm.table}", headers=players[gm].cookie).raise_for_status(),
    }
    for name, work in reversed(jobs.items()):
        few, many = medians([partial(work, bare), partial(work, full)], 100)
        print(
            f"{name}: {few:.1f} ms, {many:.1f} ms with {pages:,} pages and {pictures} pictures: {many / few:.2f} times"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tableside(f"{scratch}/t.db") as (port, _), client(port) as http:
        for game in ("2d6", "moonlands"):
            with_cast(http, game)
        young, old = (Seat.imported(http, long_campaign(http, *size)) for size in ((1000, 0), (100_000, 500)))
        # A Markdown transcript leaves private scenes out, so it gets a table with none.
        downloads(http, Seat.imported(http, long_campaign(http, 100_000)))
        with_age(http, young, old)
        with_prep(http)
