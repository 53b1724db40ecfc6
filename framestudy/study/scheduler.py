"""The `map` over jobs or chunks: here, or on other machines through a Dask scheduler."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from framestudy.errors import InputError


def spread(function: Callable, items: Iterable, scheduler: str | None = None) -> Iterator:
    """The function's results in order. Only a few items are under way at a time."""
    if scheduler is None:
        yield from map(function, items)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            'A cluster needs Dask. Install it with: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(scheduler, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Is it running?") from error
    with client:
        # Sent as a task, the function (and its model) goes once, and outlives any one worker.
        shared = client.submit(_same, function, pure=False)
        under_way: deque = deque()
        for item in items:
            under_way.append(client.submit(_call, shared, item, pure=False))
            if len(under_way) > 2 * max(len(client.nthreads()), 2):
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()


def _same(value: object) -> object:
    return value


def _call(function: Callable, item: object) -> object:
    return function(item)
