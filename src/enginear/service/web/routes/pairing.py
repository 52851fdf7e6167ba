"""Pairing a browser, and the phones that have a token of their own."""

import segno
from fastapi import APIRouter, Request, Response
from pydantic import Field

from enginear.messages import Message
from enginear.service.errors import Forbidden
from enginear.service.store.tokens import Role, Token
from enginear.service.web.answers import Answer, Time
from enginear.service.web.inputs import ADMIN, Context, Input, Name, TheCaller, TheContext

router = APIRouter(tags=["pairing"])
_COOKIE_S = 400 * 24 * 3600  # the most that browsers allow


class Holder(Input):
    person: Name


class PhoneInput(Holder):
    role: Role = "technician"


class Pairing(Answer):
    link: str
    qr_code: str = Field(description="The link's QR code, as an SVG image in a `data:` URL.")


class Phone(Answer):
    id: str
    person: str
    role: Role
    added_at: Time
    added_by: str | None
    on_hold: bool = Field(False, description="A backup was restored, and an admin must let it in again.")


class NewPhone(Phone):
    link: str
    qr_code: str
    token: str = Field(description="It is shown only this once.")


def _pairing(link: str) -> Pairing:
    return Pairing(link=link, qr_code=segno.make(link).svg_data_uri(omitsize=True, light="white"))


def _phone(context: Context, token: Token) -> Phone:
    on_hold = context.phones.is_on_hold(token)
    return Phone.of(
        token, person=token.holder, added_at=token.created_at, added_by=token.created_by, on_hold=on_hold
    )


@router.post("/pairing", status_code=204)
def pair(
    context: TheContext, caller: TheCaller, request: Request, response: Response, holder: Holder | None = None
) -> None:
    """Give this browser a cookie that stands for its token.

    With the site's own token and a `person`, the browser becomes an admin's phone under that name.
    """
    if holder and caller.phone_id is None:
        caller = context.phones.with_token(context.phones.add(holder.person, "admin", by=None)[1]) or caller
    response.set_cookie(
        context.access.cookie_name,
        caller.cookie,
        max_age=_COOKIE_S,
        path="/api/v1",
        secure=request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:"),
        httponly=True,
        samesite="strict",
    )


@router.delete("/pairing", status_code=204)
def unpair(context: TheContext, response: Response) -> None:
    """Remove the cookie from this browser."""
    response.delete_cookie(context.access.cookie_name, path="/api/v1")


@router.get("/pairing")
def get_pairing_code(context: TheContext, caller: TheCaller) -> Pairing:
    """Get the link that pairs a browser. It contains the site's own token, so only that token may ask."""
    if caller.phone_id:
        raise Forbidden(Message("site-token-only"))
    return _pairing(context.address.pairing_link(context.access.token))


@router.get("/phones", dependencies=ADMIN)
def list_phones(context: TheContext) -> list[Phone]:
    """List the phones and scripts that have a token of their own."""
    return [_phone(context, token) for token in context.phones.every()]


@router.post("/phones", status_code=201, dependencies=ADMIN)
def add_phone(context: TheContext, caller: TheCaller, phone: PhoneInput) -> NewPhone:
    """Make a token for one phone or script, and the link that pairs a phone with it."""
    token, secret = context.phones.add(phone.person, phone.role, by=caller.name)
    return NewPhone.of(_phone(context, token), _pairing(context.address.pairing_link(secret)), token=secret)


@router.delete("/phones/{phone_id}", status_code=204, dependencies=ADMIN)
def revoke_phone(context: TheContext, phone_id: str) -> None:
    """Revoke a phone's token."""
    context.phones.revoke(phone_id)


@router.delete("/phones/{phone_id}/hold", status_code=204, dependencies=ADMIN)
def let_phone_in(context: TheContext, phone_id: str) -> None:
    """Let a phone in again after a restore. It was on hold because it might have been revoked meanwhile."""
    context.phones.let_in(phone_id)
