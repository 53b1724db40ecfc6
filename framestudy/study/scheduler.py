"""The `map` over jobs or chunks: here, or on other machines through a Dask scheduler."""

import pickle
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
        from distributed.protocol.pickle import dumps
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
        shared = client.submit(_unpack, dumps(function), pure=False)
        under_way: deque = deque()
        for item in items:
            under_way.append(client.submit(_call, shared, dumps(item), pure=False))
            if len(under_way) > 2 * max(len(client.nthreads()), 2):
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()


def _unpack(packed: bytes) -> object:
    """Left to Dask, a module that a worker lacks would end the worker, and the run would wait."""
    try:
        return pickle.loads(packed)
    except ImportError as error:
        raise InputError(
            f'A Dask worker cannot import "{error.name}". Install it there, or move its code into '
            "the file that makes your model."
        ) from None


def _call(function: Callable, packed: bytes) -> object:
    return function(_unpack(packed))
