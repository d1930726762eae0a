"""A PostgreSQL of the tests' own, on loopback."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

from tests.support.servers import free_port


def find_programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else None


class PostgreSQL:
    def __init__(self, programs):
        self.programs, self.port, self.names = programs, free_port(), count()
        self.folder = tempfile.mkdtemp(prefix="tableside-postgresql-")
        # It refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=tableside", "--encoding=UTF8", "--no-locale")
        self.start()
        self._reused = self.new_database()

    def _run(self, program, *options):
        command = [self.programs / program, "-D", f"{self.folder}/data", *options]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        # Syncing guards only against a crash of the whole machine, which no test causes.
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "-w", "-l", f"{self.folder}/log", "-o", options, "start")

    def stop(self):
        self._run("pg_ctl", "-w", "-m", "immediate", "stop")

    def new_database(self):
        import psycopg

        server, name = f"postgresql://tableside@127.0.0.1:{self.port}", f"test{next(self.names)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def emptied_database(self):
        """Empty one database and return it, which is far quicker than creating another. Its last user is cut off."""
        import psycopg

        with psycopg.connect(self._reused, autocommit=True) as connection:
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            connection.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return self._reused

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)
