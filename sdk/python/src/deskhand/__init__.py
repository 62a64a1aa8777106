"""Read and operate desktop apps. This is the async form; `deskhand.sync` has the one that blocks."""

from typing import Unpack

from .assertions import expect as expect
from .commands import *  # noqa: F403 (the error classes and the types of outcomes)
from .connection import Connection
from .connection import Options as Options
from .connection import find_binary as find_binary
from .elements import Element as Element
from .elements import Locator as Locator
from .elements import Ref as Ref
from .errors import AxFailed as AxFailed
from .errors import AxUnconfirmed as AxUnconfirmed
from .errors import DeskhandError as DeskhandError
from .errors import InputFailed as InputFailed
from .errors import InvalidKey as InvalidKey
from .private import PrivateDesktop as PrivateDesktop
from .root import Computer as Computer
from .screenshots import Observation as Observation
from .screenshots import Screenshot as Screenshot
from .session import Async as Async
from .session import Session
from .session import Sync as Sync
from .surfaces import Display as Display
from .surfaces import Window as Window


def connect(**options: Unpack[Options]) -> Computer[Async]:
    """A session of its own. The binary starts with the first call."""
    return Computer(Session(Connection(options), blocking=False))


computer = connect()
