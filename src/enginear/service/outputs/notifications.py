"""Notify people through Apprise, by mail, ntfy, Teams and so on. Each recipient is an output of its own.

Bad news is sent at once. Good news waits until it has lasted, so an alarm that comes and goes is one message.
"""

import hashlib
import logging
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from datetime import datetime
from typing import Any, Literal

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType
from apprise.conversion import text_to_markdown
from apprise.plugins import url_to_dict
from apprise.plugins.email import NotifyEmail

from enginear.errors import BadOption
from enginear.messages import Message
from enginear.service.errors import DiskFull
from enginear.service.fleet.site import Site
from enginear.service.outputs.events import alert_words
from enginear.service.outputs.output import Links, Output
from enginear.service.outputs.warnings import ServiceWarning, Warnings
from enginear.service.store import outbox
from enginear.service.store.outbox import Delivery, StateChange
from enginear.service.store.recordings import HEALTHY
from enginear.service.store.rows import Db

_TYPES = {"alarm": NotifyType.FAILURE, "ok": NotifyType.SUCCESS, "learning": NotifyType.INFO}
# Markup characters are replaced: Apprise does not escape titles, and chats act on @everyone in any text.
_LOOKALIKES = str.maketrans("<>[]`*@", "\u2039\u203a()'\u2217\uff20")
Timing = Literal["now", "if-it-lasts", "known", "never"]
_SEVERITY = {"ok": 0, "learning": 0, "retake": 1, "unchecked": 1, "check": 2, "alarm": 3}
# These headlines usually end by themselves, as after a restart or a new model.
_PASSING = "sensor-undecided", "sensor-awaited", "to-be-judged-again", "not-judged"


def notifiers(urls: Sequence[str], *, settle_s: float) -> list["Notifier"]:
    """An output for each recipient. They are named by scheme, so a corrected password keeps its backlog."""
    logging.getLogger("apprise").propagate = False  # its log may quote an address with a password
    # No pictures, which a mail program or a chat would fetch from Apprise's site.
    asset = AppriseAsset(app_id="enginear", app_desc="enginear", image_url_mask="", image_url_logo="")
    found, counts = [], Counter[str]()
    for number, url in enumerate(dict.fromkeys(urls), start=1):
        scheme = re.match(r"[a-z0-9]+(?=://)", url.lower())
        service = Apprise.instantiate(url, asset=asset)
        if not scheme or service is None or not service.enabled:
            raise BadOption(
                f"Apprise cannot use notification address number {number}. Write it like "
                "ntfys://HOST/TOPIC or mailtos://USER:PASSWORD@HOST?to=ADDRESS, with spaces between several."
            )
        counts[scheme[0]] += 1
        name, title = f"notify-{scheme[0]}-{counts[scheme[0]]}", str(service.service_name)
        # A recipient is named by a digest, so that removing one does not pass its backlog to the next.
        parts = {f"{name}-{key}": part for key, part in each_recipient(url, service, asset).items()}
        for place, (own_name, part) in enumerate((parts or {name: service}).items(), start=1):
            own_title = Message("recipient", title=title, place=place, n=len(parts)) if parts else title
            found.append(Notifier(own_name, part, title=own_title, settle_s=settle_s))
            found[-1].split_from = (name, list(parts)) if parts else None
    return found


class Notifier(Output):
    def __init__(self, name: str, service: NotifyBase, *, title: str, settle_s: float) -> None:
        super().__init__(name, title=title)
        self.split_from: tuple[str, list[str]] | None = None  # its address's name, and its recipients'
        self._apprise, self._settle_s, self._lock = Apprise(service), settle_s, threading.Lock()
        self._wants_markdown = service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN

    @contextmanager
    def running(self, site: Site, links: Links, warnings: Warnings, stop: threading.Event) -> Iterator[None]:
        if self.split_from:  # alerts may still wait from when the address had a single recipient
            with suppress(DiskFull), site.database.transaction() as db:
                outbox.share_out(db, *self.split_from)
        with super().running(site, links, warnings, stop):
            yield

    def hold_back(self, db: Db, delivery: Delivery) -> bool:
        change, told = delivery.change, outbox.told_before(db, delivery)
        when = timing(change, told=told)
        if when == "now":
            return False
        if when == "if-it-lasts":
            later, settled_at = outbox.next_after(db, delivery), change.at + self._settle_s
            if (later.change.at if later else time.time()) >= settled_at:
                return False
            if later is None:
                outbox.put_off(db, delivery, until=settled_at)
                return True
        outbox.remove_as_told(db, delivery, told=change.state if when == "known" else told)
        return True

    def note_sent(self, db: Db, delivery: Delivery) -> None:
        outbox.remove_as_told(db, delivery, told=delivery.change.state)

    def send(self, change: StateChange) -> Message | None:
        title = _title(change.state, change.machine_name)
        if change.is_sensor_trouble:
            title = Message("title-sensor-trouble", title=title)
        elif change.is_more_urgent:
            title = Message("title-more-urgent", title=title)
        since = f"{datetime.fromtimestamp(change.since or change.at).astimezone():%Y-%m-%d %H:%M %Z}"
        lines = title, change.headline, Message("line-since", time=since), *_for_a_work_order(change)
        link = self.links.machine_link(change.machine_id)
        return self._notify(title, lines, link, _TYPES.get(change.state, NotifyType.WARNING))

    def send_warning(self, warning: ServiceWarning) -> Message | None:
        return self._notify(Message("warning-title"), [warning.message], self.links.url, NotifyType.WARNING)

    def send_test(self) -> Message | None:
        return self._notify(Message("test-title"), [Message("test-body")], self.links.url, NotifyType.INFO)

    def _words(self, message: Message) -> str:
        return alert_words(message, self.language).translate(_LOOKALIKES)

    def _notify(self, title: Message, said: Sequence[Message], link: str, kind: NotifyType) -> Message | None:
        text = "\n".join(map(self._words, said))
        body, form = f"{text}\n{link}", NotifyFormat.TEXT
        if self._wants_markdown:  # Apprise would escape the link too, and it could not be followed
            lines = [*map(text_to_markdown, text.splitlines()), f"[{link}]({link})"]
            body, form = "\n\n".join(lines), NotifyFormat.MARKDOWN
        with self._lock, self._apprise.notify(body, self._words(title), kind, form) as result:
            return None if result else Message("notification-failed")


def _for_a_work_order(change: StateChange) -> Iterator[Message]:
    if change.asset_id:
        yield Message("line-asset", asset_id=change.asset_id)
    if change.place:
        yield Message("line-place", place=change.place)
    if change.urgency:
        yield {
            "now": Message("urgency-now"),
            "today": Message("urgency-today"),
            "this-week": Message("urgency-this-week"),
            "next-round": Message("urgency-next-round"),
        }[change.urgency]
    if change.first_check:
        yield change.first_check


def _title(state: str, name: str) -> Message:
    return {
        "alarm": Message("title-alarm", name=name),
        "check": Message("title-check", name=name),
        "retake": Message("title-retake", name=name),
        "unchecked": Message("title-unchecked", name=name),
        "learning": Message("title-learning", name=name),
        "ok": Message("title-ok", name=name),
    }[state]


def timing(change: StateChange, *, told: str) -> Timing:
    """Decide when to notify a person, who was last told the state `told`.

    "known" means that no message is sent, but the new state counts as told.
    """
    if change.state == change.previous_state:  # a sensor's trouble, more urgency, or an alarm's name
        return "now"
    severity, believed = _SEVERITY[change.state], _SEVERITY[told]
    if severity == believed == 0:  # a person is setting the machine up, and already knows
        return "known"
    if severity == believed or (told, change.headline.code) == ("learning", "not-checked"):
        return "never"
    if severity > believed:
        may_pass = change.state == "retake" or change.headline.code in _PASSING
        return "if-it-lasts" if may_pass or change.awaits_take else "now"
    # What a person confirmed is sent at once. It will not flip back, and a new alarm after it must be sent.
    is_new_baseline = change.state == "learning" and told in ("alarm", "check")
    return "now" if change.label == HEALTHY or is_new_baseline else "if-it-lasts"


def each_recipient(url: str, whole: NotifyBase, asset: AppriseAsset) -> dict[str, NotifyBase]:
    """Split an address by recipient, because Apprise only says whether all of them were reached.

    The keys are digests of the recipients. The result is empty if the address cannot be split.
    """
    settings: dict[str, Any] = url_to_dict(url)  # type: ignore[no-untyped-call]
    targets = settings.get("targets")
    if isinstance(whole, NotifyEmail):
        # One refused copy fails the whole mail, so each copy becomes a mail of its own.
        targets = [address for _, address in whole.targets] + sorted(whole.cc) + sorted(whole.bcc)
        settings |= {"cc": None, "bcc": None}
    if not isinstance(targets, list) or len(targets) < 2:
        return {}
    parts = {}
    for target in targets:
        part = Apprise.instantiate(deepcopy(settings) | {"targets": [target]}, asset=asset)
        # Its length is recipients times tries. A longer part has a recipient that is not in `targets`.
        if part is None or len(part) > 1 + part.retry:
            return {}
        parts[hashlib.sha256(str(target).encode()).hexdigest()[:6]] = part
    return parts
