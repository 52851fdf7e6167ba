"""Pairing a browser, and the phones that have a token of their own."""

from typing import Self

import segno
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from enginear.messages import Message
from enginear.service.errors import Forbidden
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.store.tokens import Role, Token
from enginear.service.web.inputs import ADMIN, Input, Name, TheCaller, TheContext

router = APIRouter(tags=["pairing"])
_COOKIE_S = 400 * 24 * 3600  # the most that browsers allow


class Holder(Input):
    person: Name


class PhoneInput(Holder):
    role: Role = "technician"


class Pairing(BaseModel):
    link: str
    qr_code: str = Field(description="The link as a data: address of an SVG.")

    @classmethod
    def of(cls, link: str) -> Self:
        return cls(link=link, qr_code=segno.make(link).svg_data_uri(omitsize=True, light="white"))


class Phone(BaseModel):
    id: str
    person: str
    role: Role
    added_at: str
    added_by: str | None
    on_hold: bool = Field(False, description="Since a backup was restored, until an admin lets it in.")

    @classmethod
    def of(cls, token: Token, *, on_hold: bool = False) -> Self:
        added = {"added_at": iso_time(token.created_at), "added_by": token.created_by, "on_hold": on_hold}
        return cls.model_validate({"id": token.id, "person": token.holder, "role": token.role, **added})


class NewPhone(Phone):
    link: str
    qr_code: str
    token: str = Field(description="Shown this once.")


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
    """Take the cookie from this browser."""
    response.delete_cookie(context.access.cookie_name, path="/api/v1")


@router.get("/pairing")
def get_pairing_code(context: TheContext, caller: TheCaller) -> Pairing:
    """It holds the site's own token, so a phone that could be revoked is not shown it."""
    if caller.phone_id:
        raise Forbidden(Message("site-token-only"))
    return Pairing.of(context.address.pairing_link(context.access.token))


@router.get("/phones", dependencies=ADMIN)
def list_phones(context: TheContext) -> list[Phone]:
    return [Phone.of(token, on_hold=context.phones.is_on_hold(token)) for token in context.phones.every()]


@router.post("/phones", status_code=201, dependencies=ADMIN)
def add_phone(context: TheContext, caller: TheCaller, phone: PhoneInput) -> NewPhone:
    """A token for one phone or script, with the link that pairs it."""
    token, secret = context.phones.add(phone.person, phone.role, by=caller.name)
    return NewPhone(
        **dict(Phone.of(token)), **dict(Pairing.of(context.address.pairing_link(secret))), token=secret
    )


@router.delete("/phones/{phone_id}", status_code=204, dependencies=ADMIN)
def revoke_phone(context: TheContext, phone_id: str) -> None:
    context.phones.revoke(phone_id)


@router.delete("/phones/{phone_id}/hold", status_code=204, dependencies=ADMIN)
def let_phone_in(context: TheContext, phone_id: str) -> None:
    """After a restore. The backup cannot know whether the phone was revoked later."""
    context.phones.let_in(phone_id)
