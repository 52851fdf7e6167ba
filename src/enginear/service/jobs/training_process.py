"""The process that trains one model. Its arguments are the data folder, EXCHANGE and the model's file.

EXCHANGE holds the recordings, the kind of microphone and the niceness as JSON, and afterwards the outcome.
"""

import json
import os
import signal
import sys
from pathlib import Path


def _end_with_server(step: str, done: int, total: int) -> None:
    """The pipe breaks once the server is gone, even after a kill -9.

    A thread that waited on standard input would hang any import of NumPy or SciPy on Windows.
    """
    try:
        os.write(sys.stdout.fileno(), b".")
    except OSError:
        os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    root, exchange, model_file = map(Path, sys.argv[1:])
    order = json.loads(exchange.read_text())
    if (niceness := order.pop("niceness")) and hasattr(os, "nice"):
        os.nice(niceness)  # before the imports, which are much of the work
    from enginear.service.jobs.training import train_stored

    outcome = train_stored(root, model_file, **order, progress=_end_with_server)
    exchange.write_text(json.dumps(outcome))


if __name__ == "__main__":
    main()
