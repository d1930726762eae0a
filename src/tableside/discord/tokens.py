"""The bot's token, which is given when the server starts or pasted on the host's page."""

import re
from pathlib import Path

from tableside.engine.errors import Refusal
from tableside.private_files import write_private_file

_TOKEN = re.compile(r"[\w-]{20,100}\.[\w-]{4,20}\.[\w-]{20,100}", re.ASCII)


class BotToken:
    """A `fixed` token, or else the one in a file that only its owner can read. No backup includes that file."""

    def __init__(self, fixed: str, file: Path) -> None:
        self.fixed, self._file = fixed.strip(), file

    def read(self) -> tuple[str, int]:
        """Return the token or "", and the time at which it was saved. Saving it again thus counts as a change."""
        try:
            token = self.fixed or self._file.read_text(encoding="ascii", errors="ignore").strip()
            return token, self._file.stat().st_mtime_ns
        except OSError:
            return self.fixed, 0

    def save(self, pasted: str) -> None:
        """Store a token, or remove it if `pasted` is empty. Raises `Refusal` for anything that cannot be one."""
        token = pasted.strip().strip("\"'").removeprefix("Bot ")
        if token and not _TOKEN.fullmatch(token):
            raise Refusal(
                "That is not a bot’s token, which has two dots in it. It may be the Application ID or the Client "
                "Secret. In the Developer Portal, choose Bot and then Reset Token.",
                "token",
            )
        try:
            write_private_file(self._file, token)
        except OSError as error:
            raise Refusal(f"Cannot keep the token in {self._file}: {error.strerror}.", "token") from None

    def try_again(self) -> None:
        """Write the token's file again, so that the service sees a new saving time and restarts the bot."""
        self.save("" if self.fixed else self.read()[0])
