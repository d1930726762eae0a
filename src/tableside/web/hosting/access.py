"""Who can reach the running server, and at which addresses. The host's page changes this without a restart."""

import asyncio
from contextlib import suppress

from litestar.types import ASGIApp

from tableside.engine.errors import Refusal
from tableside.web.hosting import addresses, choices
from tableside.web.hosting.listeners import Listener
from tableside.web.hosting.services import SERVICES, Service
from tableside.web.hosting.tunnel import Tunnel
from tableside.web.settings import Settings, is_loopback

# Seconds between looks at this computer's addresses, which change when a laptop wakes up or moves.
CHECK_ADDRESSES_EVERY = 5.0


class Access:
    """The home network's switch and the tunnel of one server process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._file = settings.file("sharing")
        self._choices = choices.Choices()
        self._home_listeners: dict[str, Listener] = {}
        self._changing = asyncio.Lock()
        # The addresses at which other computers on the network reach the server, likeliest first.
        self._hosts = addresses.listened_on(settings)
        self.tunnel: Tunnel | None = None

    @property
    def is_open(self) -> bool:
        """Whether other computers can reach the server, or soon will."""
        is_sharing = self.tunnel is not None and self.tunnel.status != "failed"
        return self._settings.is_reachable or self.lets_in_home_network or is_sharing

    @property
    def lets_in_home_network(self) -> bool:
        """Whether the home network's switch is on."""
        return self._choices.home_network and not self.why_home_network_is_fixed

    @property
    def why_home_network_is_fixed(self) -> str:
        """Return why the home network's switch cannot be used, or "" if it can."""
        if self._settings.why_sharing_is_fixed or is_loopback(self._settings.host):
            return self._settings.why_sharing_is_fixed
        return "Tableside was started with --host, so the network is always let in."

    @property
    def local_site(self) -> str:
        """Return the base URL for a browser on this computer."""
        return addresses.local_site(self._settings)

    @property
    def network_sites(self) -> list[str]:
        """Return the base URLs for other computers on the same network, likeliest first, or none if it is shut out."""
        return [addresses.url(host, self._settings.port) for host in self._hosts]

    @property
    def public_site(self) -> str:
        """Return the base URL on the internet, or "" if there is none."""
        return self._settings.public_url or (self.tunnel.address if self.tunnel else "")

    @property
    def site(self) -> str:
        """Return the base URL that the most people can open."""
        return self.public_site or next(iter(self.network_sites), self.local_site)

    async def start(self, app: ASGIApp) -> None:
        """Serve `app` on the home network and through a tunnel, if the saved choices or the settings say so.

        Call this before the other methods. It does not start the main server, or wait for the tunnel to connect. It
        keeps watching this computer's addresses until `stop`.
        """
        self._app = app
        if not self._settings.why_sharing_is_fixed:
            self._choices = choices.load(self._file)
        await self._update_network()
        self._watching = asyncio.create_task(self._watch_network())
        if service := SERVICES.get(self._settings.share or self._choices.service):
            # Nobody may be watching, and the computer may not be online yet, so a failure is not final.
            address = self._choices.address if service.id == self._choices.service else ""
            self.tunnel = Tunnel(service, app, self._tunnel_changed, keeps_trying=True, address=address)

    async def stop(self) -> None:
        """Close the tunnel and the home network, without changing the saved choices."""
        async with self._changing:
            self._watching.cancel()
            await self._close_tunnel()
            await self._listen_at_home([])

    async def set_home_network(self, is_on: bool) -> None:
        """Let in the home network or shut it out, and remember that. Raises `Refusal` if the switch cannot be used."""
        if self.why_home_network_is_fixed:
            raise Refusal(self.why_home_network_is_fixed)
        self._choices.home_network = is_on
        choices.save(self._file, self._choices)
        await self._update_network()

    async def share(self, service: Service | None) -> None:
        """Stop any sharing and forget the saved service. Then start to share with `service`, if one is given.

        This does not wait to connect. Raises `Refusal`, and changes nothing, if this server cannot share or the
        service's program is missing.
        """
        if self._settings.why_sharing_is_fixed:
            raise Refusal(self._settings.why_sharing_is_fixed)
        if service and not service.find_program():
            raise Refusal(service.how_to_install)
        async with self._changing:
            await self._close_tunnel()
            self._remember_sharing("", "")
            if service:
                self.tunnel = Tunnel(service, self._app, self._tunnel_changed)

    async def _close_tunnel(self) -> None:
        """Stop the tunnel and forget it, if there is one. The saved choices do not change."""
        if self.tunnel:
            await self.tunnel.close()
            self.tunnel = None

    def _remember_sharing(self, service_id: str, address: str) -> None:
        """Save the service to share with at the next start, and its address. Empty strings mean no sharing."""
        if (service_id, address) != (self._choices.service, self._choices.address):
            self._choices.service, self._choices.address = service_id, address
            choices.save(self._file, self._choices)

    def _tunnel_changed(self, tunnel: Tunnel) -> None:
        """Print the tunnel's new status: its address, a request for permission, or its problem.

        On connecting, it also saves the service and address in the host's choices, if the service always gives the same
        address and was not chosen with `--share`.
        """
        if tunnel.status == "connected":
            if tunnel.service.keeps_address and tunnel.service.id != self._settings.share:
                self._remember_sharing(tunnel.service.id, tunnel.address)
            news = f"On the internet, Tableside is at {tunnel.address}"
        elif tunnel.status == "needs consent":
            news = f"{tunnel.service.name} needs your permission. Open {tunnel.consent_link}"
        else:
            news = tunnel.problem + ("\nTableside will keep trying." if tunnel.status == "retrying" else "")
        print(news, flush=True)

    async def _watch_network(self) -> None:
        """Call `_update_network` every few seconds, until cancelled."""
        while True:
            await asyncio.sleep(CHECK_ADDRESSES_EVERY)
            await self._update_network()

    async def _update_network(self) -> None:
        """Bring the listeners and the list of addresses into line with the switch and with this computer's network."""
        async with self._changing:
            if is_loopback(self._settings.host):
                is_on = self.lets_in_home_network
                await self._listen_at_home(await asyncio.to_thread(addresses.home_addresses) if is_on else [])
            else:
                self._hosts = await asyncio.to_thread(addresses.listened_on, self._settings)

    async def _listen_at_home(self, hosts: list[str]) -> None:
        """Listen on these addresses and no others. One that cannot be listened on is left out."""
        for host in set(self._home_listeners) - set(hosts):
            await self._home_listeners.pop(host).close()
        for host in set(hosts) - set(self._home_listeners):
            # Windows also lists the addresses of adapters that are not connected.
            with suppress(OSError):
                self._home_listeners[host] = Listener(self._app, host, self._settings.port)
        self._hosts = [host for host in hosts if host in self._home_listeners]
