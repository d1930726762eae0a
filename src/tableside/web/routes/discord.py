"""The routes that set Discord up: the bot's token for the host, and a code for each seat."""

from litestar import Response, Router, post
from litestar.params import FromPath, JSONBody

from tableside.engine.errors import Refusal
from tableside.tables import CODE_MINUTES
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of, token_of
from tableside.web.routes.api import Body
from tableside.web.routes.host import access_response, only_the_host
from tableside.web.templating import fragment, html
from tableside.web.workers import in_worker


class Token(Body):
    """A bot's token as it was pasted, or "" to remove it."""

    token: str


@post("/t/{id:str}/discord-code", status_code=200)
@in_worker
def code(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Make a code that links a Discord account to the seat, and return the dialog that shows it."""
    request.context.new_codes.take(request.address)
    reader, code = seat_of(request, id), request.tables.linker.code_for_seat(id, token_of(request))
    return html(
        fragment("discord.html", "new_code", code, CODE_MINUTES, reader.seat, reader.settings().discord_channel)
    )


@post("/token", status_code=200)
async def save_token(request: AppRequest, data: JSONBody[Token]) -> Response[str]:
    """Save the bot's token, which starts the bot, or remove it. Return the host's panel.

    Raises `Refusal` if the server was started with a token.
    """
    if request.context.bot_token.fixed:
        raise Refusal("Tableside was started with a token for Discord, so that is the one that it uses.", "token")
    request.context.bot_token.save(data.token)
    return await access_response(request)


@post("/try-again", status_code=200)
async def try_again(request: AppRequest) -> Response[str]:
    """Start the bot again, once the host has put a fault right."""
    request.context.bot_token.try_again()
    return await access_response(request)


routes = [code, Router("/host/discord", route_handlers=[save_token, try_again], guards=[only_the_host])]
