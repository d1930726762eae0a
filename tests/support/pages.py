"""A table's page as its script keeps it up to date, without a browser."""

import html
import json
import re


class OpenPage:
    def __init__(self, seat):
        text, self.seat = seat.page().text, seat
        self.seq = int(re.search(r'data-seq="(\d+)"', text)[1])
        self.digests = json.loads(html.unescape(re.search('data-status="([^"]*)"', text)[1]))["digests"]

    def ask(self, **showing):
        return self.seat.page("/live", params={"after": self.seq, "held": ".".join(self.digests.values()), **showing})

    def refresh(self, **showing):
        news = self.ask(**showing).json()
        self.seq, self.digests = news["seq"], news["status"]["digests"]
        return news
