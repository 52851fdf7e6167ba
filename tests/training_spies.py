"""Stand-ins for the service's training, which run in its worker process."""

import os
import time

from enginear.service.jobs.retraining import _in_worker


def note_niceness_and_wait(log, *_):
    with log.open("a") as file:
        print(os.nice(0), file=file)
    time.sleep(600)


def note_microphone(log, *arguments):
    with log.open("a") as file:
        print(arguments[-1], file=file)
    return _in_worker(*arguments)


def crash(*_):
    os._exit(7)
