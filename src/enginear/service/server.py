"""Start everything: the data folder, the socket, HTTPS, the background workers and the web server."""

import gc
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn

from enginear.errors import BadOption
from enginear.model.model import load
from enginear.parallel import IdleWorkers
from enginear.service import limits
from enginear.service.errors import CannotServe
from enginear.service.fleet.machines.managing import overviews
from enginear.service.fleet.site import Site
from enginear.service.fleet.verdicts.live import LiveSessions
from enginear.service.jobs.retraining import retrain_next
from enginear.service.jobs.thinning import thin
from enginear.service.jobs.upkeep import catch_up_next, follow_clock, keep_up, renew_models
from enginear.service.jobs.worker import working
from enginear.service.outputs.output import Output
from enginear.service.outputs.warnings import Warnings
from enginear.service.store.files import DataFolder
from enginear.service.web import addresses, certificates
from enginear.service.web.app import create_app
from enginear.service.web.certificates import Https
from enginear.service.web.inputs import Context
from enginear.service.web.phones import Access, Phones

_FAREWELL_S = 5
WATCH_EVERY_S = 10


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings:
    data: Path
    port: int
    model: Path | None = None
    lan: bool = False
    cert: Path | None = None
    key: Path | None = None
    url: str | None = None
    token: str | None = None
    new_token: bool = False
    outputs: tuple[Output, ...] = ()
    sensor_disk_gb: float = limits.SENSOR_DISK_GB

    def __post_init__(self) -> None:
        if (self.cert is None) != (self.key is None):
            raise BadOption("--cert and --key go together. Give both, or neither.")
        if self.url and addresses.checked_url(self.url).startswith("http:") and (self.lan or self.cert):
            raise BadOption("--url starts with http://, but the server speaks HTTPS. Write https://.")


def run(settings: Settings, *, on_ready: Callable[[Context], None]) -> None:
    """Serve until interrupted. It takes the process over: its umask, temporary folder and signals."""
    os.umask(0o077)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that either signal unwinds the stack
    folder = DataFolder(settings.data.expanduser().absolute())
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(_listen(settings))
        context = _open(settings, folder, listener.getsockname()[1], stack)
        tempfile.tempdir = str(folder.incoming)  # buffer large uploads on the disk whose space is checked

        site, stop = context.site, threading.Event()
        stack.enter_context(working(partial(retrain_next, site, stop), wake=site.training_owed, stop=stop))
        for output in settings.outputs:
            stack.enter_context(output.running(site, context.address, context.warnings, stop))
        stack.enter_context(working(partial(_watch, context), wake=threading.Event(), stop=stop))
        stack.enter_context(working(partial(catch_up_next, site), wake=site.catching_up_owed, stop=stop))
        stack.enter_context(working(partial(follow_clock, site), wake=site.summaries_lapsed, stop=stop))
        thinning = partial(thin, most_bytes=round(settings.sensor_disk_gb * 1e9))
        for upkeep in (keep_up, renew_models, thinning):
            stack.enter_context(working(partial(upkeep, site), wake=threading.Event(), stop=stop))

        config = uvicorn.Config(
            create_app(context),
            lifespan="off",
            ws="none",
            access_log=False,  # a client might put the token in an address
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=_FAREWELL_S,
        )
        config.load()
        config.ssl = context.tls.listening_context() if context.tls else None
        _warm_up(site)
        on_ready(context)
        uvicorn.Server(config).run([listener])


def _watch(context: Context) -> float:
    """Renew the certificate, update the service's warnings, and return the seconds until the next run."""
    of_certificate = context.tls.renew() if context.tls else []
    context.warnings.replace([context.warnings.of_disk(context.site.folder.free_bytes()), *of_certificate])
    return WATCH_EVERY_S


def _warm_up(site: Site) -> None:
    """Do the slow one-time loading now, so that the first requests are fast."""
    import_module("enginear.audio.compressed")  # reads every upload's tags
    overviews(site)
    gc.freeze()  # otherwise the garbage collector pauses requests to scan all imported objects


def _listen(settings: Settings) -> socket.socket:
    try:
        listener = socket.create_server(("0.0.0.0" if settings.lan else "127.0.0.1", settings.port))
    except OSError as error:
        raise CannotServe(
            f"Port {settings.port} cannot be used: {os.strerror(error.errno or 0)}. Give another with --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # otherwise small answers wait 40 ms
    return listener


def _open(settings: Settings, folder: DataFolder, port: int, stack: ExitStack) -> Context:
    model = load(settings.model) if settings.model else None
    tls = None
    if settings.cert and settings.key:
        tls = Https(partial(certificates.given_certificate, settings.cert, settings.key))
    address = addresses.find_address(
        url=addresses.checked_url(settings.url) if settings.url else None,
        scheme="https" if tls or settings.lan else "http",
        port=port,
        lan=settings.lan,
        certified=tls.current.names if tls else (),
    )
    database = stack.enter_context(folder.opened())
    certificates.move_key_aside(folder.secrets)
    if settings.lan and not tls:
        hosts = ["localhost", "127.0.0.1", *addresses.lan_addresses(), *addresses.own_names()]
        reached_as = urlsplit(address.url).hostname or ""
        tls = Https(partial(certificates.own_certificate, folder.secrets, hosts, reached_as=reached_as))
    access = Access.of(folder.secrets, given=settings.token, renew=settings.new_token, lan=address.is_shared)
    wakes = {output.name: output.wake for output in settings.outputs}
    site = Site(folder, database, model=model, outputs=wakes, run_apart=IdleWorkers().run)
    phones, warnings = Phones(database, access, folder), Warnings(wakes.values())
    return Context(site, access, phones, address, tls, LiveSessions(), settings.outputs, warnings)
