"""Live sound comes in ordinary requests, since iOS refuses a WebSocket to an untrusted certificate."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, Query
from pydantic import Field

from enginear.audio.samples import MAX_PEAK
from enginear.messages import Message, in_app_words
from enginear.service.errors import Refused
from enginear.service.web.answers import Answer
from enginear.service.web.inputs import ID_PATTERN, Input, TheContext

router = APIRouter(tags=["live"])


class LiveStart(Input):
    rate_hz: float = Field(ge=4000, le=192_000)
    id: str | None = Field(None, pattern=ID_PATTERN, description="Repeat it to resume the session.")


class Session(Answer):
    id: str


@router.post("/machines/{machine_id}/live", status_code=201)
def start_live(context: TheContext, machine_id: str, start: LiveStart) -> Session:
    """Start a live session with the machine's model. Its sound is not stored."""
    return Session(id=context.live.start(context.site, machine_id, rate_hz=start.rate_hz, key=start.id))


@router.post("/live/{session_id}")
def send_live_sound(
    context: TheContext,
    session_id: str,
    samples: Annotated[bytes, Body(media_type="application/octet-stream")],
    offset: Annotated[
        int | None, Query(ge=0, description="The number of samples sent before these. It makes retries safe.")
    ] = None,
) -> list[dict[str, Any]]:
    """Send the next mono samples, as little-endian 32-bit floats.

    For each window that they complete, the answer has the object of `enginear listen --json`, with
    `state`, `headline` and `advice`.
    """
    session = context.live.get(session_id)
    values = np.frombuffer(samples, "<f4", len(samples) // 4)
    if not samples or len(samples) % 4 or not np.abs(values).max() <= MAX_PEAK:
        raise Refused(Message("bad-live-samples"))
    return [
        update.window.as_dict()
        | {
            "state": update.state,
            "headline": in_app_words(update.headline),
            "advice": in_app_words(update.advice or ""),
        }
        for update in session.feed(context.site, values.astype(np.float32), offset=offset)
    ]


@router.delete("/live/{session_id}", status_code=204)
def end_live(context: TheContext, session_id: str) -> None:
    """End a live session."""
    context.live.end(session_id)
