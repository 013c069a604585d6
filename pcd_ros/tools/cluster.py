"""A Dask client, for the cluster that the user names or for local processes."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from distributed import Client, LocalCluster

from pcd_ros.errors import InputError, one_line

CONNECT_TIMEOUT = 10  # s
_NO_HTTP = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


@contextmanager
def client_of(scheduler: str | None, workers: int) -> Iterator[Client]:
    """Without a `scheduler`, so many local processes last as long as the block."""
    with ExitStack() as stack:
        if not scheduler:
            # On loopback and with no dashboard: a Dask port runs whatever is sent to it.
            private = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": _NO_HTTP}
            cluster = LocalCluster(None, workers, 1, memory_limit=None, silence_logs=logging.ERROR, **private)
            scheduler = stack.enter_context(cluster).scheduler_address
        try:
            client = Client(scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler at {scheduler}: {one_line(error)}") from None
        yield stack.enter_context(client)
