"""A bare endpoint on Tableside's stack: it appends one row durably, and tells a table's listeners."""

import asyncio
import os
import threading
from collections import defaultdict
from typing import Any

from litestar import Litestar, get, post
from litestar.params import FromPath, JSONBody
from litestar.response import Stream
from sqlalchemy import Column, Integer, MetaData, Table, Text, create_engine

rows = Table("rows", MetaData(), Column("seq", Integer, primary_key=True), Column("body", Text))
listeners = defaultdict(list)
turn = threading.Lock()
connection = create_engine(
    f"sqlite:///{os.environ['BASELINE_DB']}", connect_args={"check_same_thread": False}
).connect()
connection.exec_driver_sql("PRAGMA journal_mode = WAL")
connection.exec_driver_sql("PRAGMA synchronous = FULL")
rows.create(connection)
INSERT = rows.insert()


def append(body):
    with turn:
        seq = connection.execute(INSERT, {"body": body}).lastrowid
        connection.commit()
    return seq


@post("/api/v1/tables/{id:str}/commands", status_code=200)
async def command(id: FromPath[str], data: JSONBody[dict[str, Any]]) -> dict[str, int]:
    seq = await asyncio.to_thread(append, str(data))
    for queue in listeners[id]:
        queue.put_nowait(b"id: %d\ndata: {}\n\n" % seq)
    return {"seq": seq}


@get("/api/v1/tables/{id:str}/events")
async def events(id: FromPath[str]) -> Stream:
    async def follow():
        listeners[id].append(queue := asyncio.Queue())
        yield b":\n\n"
        while True:
            yield await queue.get()

    return Stream(follow(), media_type="text/event-stream")


app = Litestar([command, events], logging_config=None, openapi_config=None)
