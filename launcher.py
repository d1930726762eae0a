"""Installs what Tableside needs into `.venv`, if that has not been done, and starts the server.

    python launcher.py [OPTIONS]            # the options are those of `tableside serve`
    python launcher.py --install PART...    # installs some of `PARTS`, and starts nothing

`make run`, start-windows.bat and start-mac.command all run this file. It uses only the standard library, and nothing
newer than Python 3.6, so that it can tell someone with an old Python what to do.
"""

import csv
import hashlib
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
# A virtual environment works only where it was made. This file says where that was.
LOCATION = VENV / "location"

# The command that installs each part. The tests need so many packages that it is quicker to install uv first.
PARTS = {
    "server": "pip install --quiet --disable-pip-version-check --constraint pins.txt --editable .[discord]",
    "uv": "pip install --quiet --disable-pip-version-check uv",
    "tests": "uv pip install --quiet --compile-bytecode --python .venv --requirements pins.txt --editable .",
}


class LaunchError(Exception):
    """Tableside cannot start. The message says why, and what to do."""


def main(arguments: "list[str]") -> int:
    """Install what is missing, and run the server. Return the exit status."""
    try:
        if arguments[:1] == ["--install"]:
            install(arguments[1:])
            return 0
        install(["server"])
        return serve(arguments)
    except LaunchError as error:
        message = str(error)
    except (OSError, sqlite3.Error) as error:
        message = (
            f"Tableside could not set itself up in {ROOT}: {error}.\n"
            "If it is running in another window, stop it there. Otherwise move its folder to a place that you can\n"
            "write to, such as your home folder. Then try again."
        )
    except KeyboardInterrupt:
        print("\nThe installation was stopped. It will be finished the next time that you start.", file=sys.stderr)
        return 130
    print(f"\n{message}", file=sys.stderr)
    return 1


def install(parts: "list[str]") -> None:
    """Make `.venv` if it is missing or broken, and install each of these parts that is not up to date in it."""
    packages = find_packages()
    if packages and all(is_installed(part, packages) for part in parts):
        return
    if not packages:
        check_python()
    with closing(lock()):
        packages = find_packages() or make_venv()
        LOCATION.write_bytes(os.fsencode(ROOT))
        for part in parts:
            if not is_installed(part, packages):
                install_part(part, packages)


def check_python() -> None:
    """Raise `LaunchError` if the Python that is running this file is too old for Tableside."""
    if sys.version_info < OLDEST_PYTHON:
        needed, found = (".".join(map(str, version[:2])) for version in (OLDEST_PYTHON, sys.version_info))
        raise LaunchError(
            f"Tableside needs Python {needed} or later, and {sys.executable} is Python {found}.\n"
            "Install a newer one from https://www.python.org/downloads/ or your package manager, and try again.\n"
            f"If you already have one, give its name: make run PYTHON=python{needed}"
        )


def lock() -> sqlite3.Connection:
    """Keep other launchers from installing until the result is closed. Raises `LaunchError` if one already is.

    SQLite's lock works on every system, and ends with the process even if its window is closed.
    """
    connection = sqlite3.connect(str(ROOT / ".venv.lock"), timeout=0)
    try:
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if "locked" not in str(error):
            raise
        raise LaunchError("Tableside is being installed in another window. Wait for that to finish.") from None
    return connection


def find_packages() -> "Path | None":
    """Return the site-packages folder of `.venv`, or None if `.venv` is missing, has moved, or is damaged."""
    if LOCATION.exists() and LOCATION.read_bytes() != os.fsencode(ROOT):
        return None
    probe = (
        f"import os, pip, sys, sysconfig; assert sys.version_info >= {OLDEST_PYTHON}; "
        "print(os.path.relpath(sysconfig.get_path('purelib'), sys.prefix))"
    )
    try:
        answer = subprocess.check_output([str(PYTHON), "-I", "-c", probe], stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return None
    packages = VENV / answer.decode().strip()
    return packages if all(map(is_whole, packages.glob("*.dist-info"))) else None


def is_whole(dist_info: Path) -> bool:
    """Whether a package still has every file that it lists. An interrupted install or a virus scanner can take some."""
    try:
        with (dist_info / "RECORD").open(encoding="utf-8", newline="") as record:
            names = [row[0] for row in csv.reader(record) if row and not row[0].endswith(".pyc")]
    except FileNotFoundError:
        return False
    return all((dist_info.parent / name).exists() for name in names)


def make_venv() -> Path:
    """Replace `.venv` with an empty one, and return its site-packages folder. Raises `LaunchError`."""
    if VENV.exists():
        print("The .venv folder has moved or is incomplete, so it will be made again. Your tables are not affected.")
        shutil.rmtree(str(VENV))
    print("Setting up Tableside. Later starts will be quicker.", flush=True)
    made = subprocess.run([sys.executable, "-m", "venv", str(VENV)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    packages = find_packages()
    if not packages:
        shutil.rmtree(str(VENV), ignore_errors=True)
        raise LaunchError(
            f"{made.stdout.decode(errors='replace').strip()}\n\n"
            f"{sys.executable} could not make the folder {VENV}.\n"
            "On Debian or Ubuntu, run: sudo apt install python3-venv\n"
            "Elsewhere, check that the disk is not full, or install Python again from https://www.python.org/downloads/"
        )
    return packages


def describe(packages: Path) -> "set[str]":
    """Return what a stamp file records: a hash of the files that list what to install, and each package's name."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + (ROOT / "pins.txt").read_bytes())
    return {wanted.hexdigest(), *(path.name.split("-")[0] for path in packages.glob("*.dist-info"))}


def is_installed(part: str, packages: Path) -> bool:
    """Whether a part was installed from the present pins, and no package has been removed since."""
    stamp = VENV / f"{part}.stamp"
    return stamp.exists() and set() < set(stamp.read_text(encoding="utf-8").split()) <= describe(packages)


def install_part(part: str, packages: Path) -> None:
    """Install one of `PARTS`, and then write its stamp file. Raises `LaunchError`."""
    print(f"Installing packages ({part}). This needs the internet, and can take a few minutes.", flush=True)
    if subprocess.call([str(PYTHON), "-m", *PARTS[part].split()], cwd=str(ROOT)):
        raise LaunchError(
            "The packages that Tableside needs could not be installed. The lines above give the cause.\n"
            "Check your internet connection and your free disk space, and try again.\n"
            "If those lines ask for a compiler, the packages are not ready for your Python. Uninstall it, and install\n"
            "the 64-bit Python 3.14 from https://www.python.org/downloads/"
        )
    # The installer writes the full path in UTF-8, which Python 3.11 on Windows misreads if it has letters such as é.
    for path_file in packages.glob("*tableside.pth"):
        path_file.write_text(os.path.relpath(ROOT / "src", packages), encoding="ascii")
    (VENV / f"{part}.stamp").write_text("\n".join(sorted(describe(packages))), encoding="utf-8")


def serve(options: "list[str]") -> int:
    """Run the server until it stops, and return its exit status. It opens the browser if a person started it."""
    if os.isatty(0) and os.isatty(1):
        os.environ.setdefault("TABLESIDE_OPEN", "1")
    # In a folder that iCloud syncs, macOS marks the files in .venv as hidden, and Python skips a hidden .pth file.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT / "src"), os.environ.get("PYTHONPATH")]))
    command = [str(PYTHON), "-P", "-m", "tableside", "serve", *options]
    if sys.platform != "win32":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl-C reaches both, and this one waits while the server shuts down.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
