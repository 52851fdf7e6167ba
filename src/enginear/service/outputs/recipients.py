"""Split an Apprise address into one for each recipient, since Apprise only says whether all were reached."""

import hashlib
from copy import deepcopy
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyBase
from apprise.plugins import url_to_dict
from apprise.plugins.email import NotifyEmail


def each_recipient(url: str, whole: NotifyBase, asset: AppriseAsset) -> dict[str, NotifyBase]:
    """In the address's order, by a digest of the recipient. Empty where there is nothing to split."""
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
        # Its length counts every try of every recipient, also of one that is named outside `targets`.
        if part is None or len(part) > 1 + part.retry:
            return {}
        parts[hashlib.sha256(str(target).encode()).hexdigest()[:6]] = part
    return parts
