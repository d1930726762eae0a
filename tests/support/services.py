"""Stand-ins for Discord and a mail server, on loopback."""

import json
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from aiosmtpd.controller import Controller

from tests.support.servers import free_port

WEBHOOK = "https://discord.com/api/webhooks/123456789012345678/" + "t" * 68


class Discord(httpx.BaseTransport):
    """A transport that takes every request to a server of its own, whatever host it names."""

    def __init__(self):
        self.urls, self.messages, self.answers = [], [], []
        discord = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, body = discord.answers.pop(0) if discord.answers else (200, {})
                discord.messages += [message] * (status == 200)
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def handle_request(self, request):
        self.urls.append(str(request.url))
        request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self.server.server_port)
        return httpx.HTTPTransport().handle_request(request)


@contextmanager
def mail_server(port=None):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            self.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    inbox = Inbox()
    inbox.port = port or free_port()
    controller = Controller(inbox, hostname="127.0.0.1", port=inbox.port, server_hostname="mail.test")
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()
