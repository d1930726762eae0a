"""A stand-in for Discord on loopback, with a gateway and as little of the API as the bot needs. It has no rate limits.

Run as a module, this is `tableside` with all of its requests for Discord sent to the port in LOCAL_DISCORD.
"""

import asyncio
import json
import os
import sys
import time
from collections import defaultdict
from itertools import count

import httpx

GUILD, BOT = 10**17, 10**17 + 1
TOKEN = f"{'a' * 26}.{'b' * 6}.{'c' * 38}"
NOW = "2026-01-01T00:00:00+00:00"
COMMAND, PRESS, COMPLETION = 2, 3, 4
DEFERRED = (5, 6)


def user(id):
    return {"id": id, "username": f"user{id}", "discriminator": "0", "avatar": None, "bot": id == BOT}


def text_channel(id):
    return {"id": id, "type": 0, "name": "game", "position": 0, "guild_id": GUILD}


def thread(id, parent=0, name=""):
    metadata = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": NOW}
    counts = {"message_count": 0, "member_count": 0, "thread_metadata": metadata}
    return text_channel(id) | counts | {"type": 11, "name": name, "parent_id": parent, "owner_id": BOT}


class LocalDiscord:
    """It counts each webhook's messages in `copied`. While `flowing` is clear, it answers nothing but interactions."""

    def __init__(self):
        self.channels, self.copied, self.flowing, self.held = [], defaultdict(int), asyncio.Event(), 0
        self.flowing.set()
        self._ids, self._replies, self._gateway = count(2 * 10**17), {}, None

    def new_id(self):
        return next(self._ids)

    async def start(self):
        """Start to serve, and return the port."""
        from aiohttp import web

        async def handle(request):
            if request.path == "/":
                self._gateway = web.WebSocketResponse()
                await self._gateway.prepare(request)
                return await self._run_gateway(self._gateway)
            body = json.loads(await request.read() or "{}")
            answer = await self._answer(request.method, request.path.split("/")[2:], body)
            return web.Response(body=json.dumps(answer).encode(), content_type="application/json")

        self._runner = web.ServerRunner(web.Server(handle, access_log=None), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return self._runner.addresses[0][1]

    async def stop(self):
        await self._runner.cleanup()

    async def _run_gateway(self, socket):
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            if frame.json()["op"] == 2:
                ready = {"user": user(BOT), "guilds": [], "session_id": "1", "resume_gateway_url": "ws://127.0.0.1"}
                await self._dispatch("READY", ready | {"application": {"id": BOT, "flags": 0}})
                everyone = {"id": GUILD, "name": "@everyone", "permissions": "8"}
                guild = {"id": GUILD, "name": "Club", "roles": [everyone], "member_count": 1}
                guild |= {"members": [_member(BOT)], "channels": list(map(text_channel, self.channels))}
                await self._dispatch("GUILD_CREATE", guild)
            else:
                # discord.py mistimes a heartbeat whose answer comes at once.
                await asyncio.sleep(0.1)
                await socket.send_json({"op": 11})
        return socket

    async def _dispatch(self, event, data):
        await self._gateway.send_json({"op": 0, "t": event, "s": self.new_id(), "d": data})

    async def _answer(self, method, path, body):
        path = path[1:] if path[0] == "v10" else path
        if path[0] == "interactions":
            self._replies.pop(int(path[1])).set_result(body)
            return {"interaction": {"id": path[1]}}
        self.held += 1
        await self.flowing.wait()
        self.held -= 1
        match method, path:
            case "GET", ["users", "@me"]:
                return user(BOT)
            case "GET", ["oauth2", *_]:
                flags = {"bot_public": False, "bot_require_code_grant": False, "verify_key": "", "icon": None}
                return {"id": BOT, "name": "Bot", "description": "", "owner": user(1), **flags}
            case "POST", ["users", "@me", "channels"]:
                return {"id": int(body["recipient_id"]) + 1, "type": 1, "recipients": [user(body["recipient_id"])]}
            case "POST", ["channels", parent, "threads"]:
                made = thread(self.new_id(), parent, body["name"])
                await self._dispatch("THREAD_CREATE", made)
                return made
            case ("PUT", _) | ("GET", ["channels", _, "messages"]):
                return []
        message = _message(self.new_id(), body.get("content", ""))
        if (method, path[0]) == ("POST", "webhooks") and int(path[1]) in self.channels:
            self.copied[int(path[1])] += 1
            if self._gateway:
                # Discord tells a bot of its own messages too.
                await self._dispatch("MESSAGE_CREATE", message | {"channel_id": path[1], "guild_id": GUILD})
        return message

    async def interact(self, channel, person, kind, data):
        """Send an interaction, and return the seconds until its first reply, and that reply."""
        id, start = self.new_id(), time.perf_counter()
        reply = self._replies[id] = asyncio.get_running_loop().create_future()
        event = {"id": id, "type": kind, "data": data, "token": "t", "version": 1, "application_id": BOT}
        event |= {"guild_id": GUILD, "channel": text_channel(channel), "member": _member(person)}
        await self._dispatch("INTERACTION_CREATE", event | {"attachment_size_limit": 10**7})
        body = await asyncio.wait_for(reply, 10)
        return time.perf_counter() - start, body


def _member(id):
    return {"user": user(id), "roles": [], "joined_at": NOW, "flags": 0}


def _message(id, content):
    nothing = {key: [] for key in ("attachments", "embeds", "mentions", "mention_roles")}
    flags = {"pinned": False, "tts": False, "mention_everyone": False, "edited_timestamp": None}
    return {"id": id, "channel_id": 1, "type": 0, "content": content, "author": user(BOT), **nothing, **flags}


def redirect(port):
    """Send every request of this process to the stand-in. Only a process with a bot imports discord.py."""

    def to_loopback(send):
        def redirected(client, request, **options):
            request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=port)
            return send(client, request, **options)

        return redirected

    httpx.Client.send, httpx.AsyncClient.send = to_loopback(httpx.Client.send), to_loopback(httpx.AsyncClient.send)
    if os.environ.get("TABLESIDE_DISCORD_TOKEN"):
        import discord
        import yarl

        discord.http.Route.BASE = f"http://127.0.0.1:{port}/api/v10"
        discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://127.0.0.1:{port}/")


if __name__ == "__main__":
    from tableside.cli import main

    redirect(int(os.environ["LOCAL_DISCORD"]))
    sys.exit(main())
