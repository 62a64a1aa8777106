"""Many private desktops at once, as Ray actors. Needs the extra `ray`."""

import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar, Unpack

import ray
from ray.exceptions import RayError
from ray.util import ActorPool
from tqdm.auto import tqdm

from .connection import Options
from .seat import Seat as Seat

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failed:
    """Stands in the results for a task that gave none."""

    why: str

    def __bool__(self) -> bool:
        return False


class _Worker:
    def __init__(self, size: str, retries: int, options: Options) -> None:
        self._size, self._retries, self._options = size, retries, options

    def ready(self) -> None:
        pass

    def run(self, _ready: None, task: Callable[[Seat, Any], object], index: int, item: object) -> tuple[int, object]:
        for _ in range(1 + self._retries):
            seat = None
            try:
                seat = Seat(self._size, **self._options)
                return index, task(seat, item)
            except Exception:
                failure = Failed(traceback.format_exc())
                # On a desktop that works, the fault is the task's own.
                if seat and seat.is_alive():
                    break
            finally:
                if seat:
                    seat.close()
        return index, failure


class Fleet:
    """`count` actors, each of which runs one task at a time, on a fresh desktop.

    A task whose desktop or actor dies starts again, up to `retries` times. `actor` holds Ray's options for each actor,
    and the other keywords are those of `connect`.
    """

    def __init__(
        self,
        count: int,
        *,
        size: str = "1280x800",
        retries: int = 1,
        actor: Mapping[str, Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        if count < 1 or retries < 0:
            raise ValueError("a fleet needs a count of at least 1, and retries of at least 0")
        # A desktop mostly waits for its model, so it reserves no core unless `actor` says so.
        defaults = {"num_cpus": 0, "scheduling_strategy": "SPREAD", "max_restarts": -1, "max_task_retries": retries}
        # A restarted actor would wait 30 s for a call that went to its predecessor. It has only one at a time anyway.
        defaults["allow_out_of_order_execution"] = True
        worker: Any = ray.remote(_Worker)
        self._actors = [
            worker.options(**defaults | dict(actor or {})).remote(size, retries, options) for _ in range(count)
        ]

    def map(
        self, task: Callable[[Seat, Item], Result], items: Iterable[Item], *, progress: bool = True
    ) -> list[Result | Failed]:
        """Runs `task(seat, item)` for each item, and gives the results in the order of the items."""
        if not self._actors:
            raise ValueError("this fleet was closed")
        pool, shared, given = ActorPool(self._actors), ray.put(task), list(items)

        def submit(actor: Any, job: tuple[int, Item]) -> Any:
            # A task that met an actor in the middle of its restart would lose one of its tries.
            return actor.run.remote(actor.ready.options(max_task_retries=-1).remote(), shared, *job)

        for numbered in enumerate(given):
            pool.submit(submit, numbered)
        results: dict[int, Result | Failed] = {}
        lost: dict[str, None] = {}
        failures = 0
        with tqdm(total=len(given), unit="task", disable=not progress) as bar:
            while pool.has_next():
                try:
                    index, result = pool.get_next_unordered()
                    results[index] = result
                    failures += isinstance(result, Failed)
                except RayError as error:
                    # The pool does not tell whose error this is: it belongs to one of the items without a result.
                    lost[str(error)] = None
                    failures += 1
                bar.set_postfix(failed=failures, refresh=False)
                bar.update()
        unknown = Failed("\n".join(lost))
        return [results.get(index, unknown) for index in range(len(given))]

    def close(self) -> None:
        """Ends the actors, and with them any desktop that still runs."""
        while self._actors:
            with suppress(RayError):
                ray.kill(self._actors.pop())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
