"""Where the work on parts runs: in this process, or on a Dask cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from hawksbill.core.arrays import THREADS
from hawksbill.core.threads import in_order
from hawksbill.errors import HawksbillError, InputError, require
from hawksbill.formats.discretion import without_values

type Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_AHEAD_PER_THREAD = 3


@contextmanager
def workers(scheduler: str | None) -> Iterator[Map]:
    """A `map` that runs on the scheduler: "local", an address, or None for this process."""
    if scheduler is None:
        yield map
        return
    distributed = require("distributed", extra="cluster")
    with ExitStack() as stack:
        target = stack.enter_context(_local_cluster(distributed)) if scheduler == "local" else scheduler
        try:
            client = stack.enter_context(distributed.Client(target, set_as_default=False))
        except OSError, ValueError, TypeError:
            raise InputError(
                f"No Dask scheduler could be reached at {scheduler}. Give local, or an address such as tls://HOST:8786."
            ) from None
        yield partial(_map, client)


def _local_cluster(distributed: Any) -> Any:
    """On loopback, with throw-away certificates that keep this machine's other users out."""
    return distributed.LocalCluster(
        n_workers=THREADS,
        threads_per_worker=1,
        host="127.0.0.1",
        security=True,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=0,  # so that nothing true is spilled to disk
        silence_logs=logging.ERROR,
    )


def _map(client: Any, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    ahead = _AHEAD_PER_THREAD * max(1, sum(client.nthreads().values()))
    for result in in_order(partial(client.submit, pure=False), partial(_quietly, work), items, ahead=ahead):
        if isinstance(result, Exception):
            raise result
        yield result


def _quietly(work: Callable[[Any], Any], item: Any) -> Any:
    """A refusal goes back as a result, and stays out of the worker's log."""
    try:
        return without_values(work)(item)
    except (HawksbillError, OSError) as error:
        return error
