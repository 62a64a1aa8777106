"""The form that blocks, for scripts and tests. It also works where an event loop is running, as in a notebook."""

from typing import Unpack

from .assertions import expect
from .connection import Connection, Options
from .root import Computer
from .session import Session, Sync

__all__ = ["computer", "connect", "expect"]


def connect(**options: Unpack[Options]) -> Computer[Sync]:
    """A session of its own. The binary starts with the first call."""
    return Computer(Session(Connection(options), blocking=True))


computer = connect()
