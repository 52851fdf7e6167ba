// Lets an admin pair and revoke phones.

import { addPhone, getPhones, getSite, revokePhone } from "../api.js";
import { h } from "../dom.js";
import { day, dotted } from "../format.js";
import { call } from "../http.js";
import { t } from "../language.js";
import { action, drafted, field, forgetDraft, form } from "../parts/controls.js";
import { tell } from "../parts/dialog.js";
import { notice } from "../parts/status.js";
import { ROLES } from "../roles.js";
import { redraw } from "../router.js";

const HELD = t(
  "The server was restored from a backup, which cannot know who was revoked later. " +
    "Let in only the phones that should still work.",
);

/** @type {Page} */
export async function phonesPage() {
  const [phones, site] = await Promise.all([getPhones(), getSite()]);
  const held = phones.filter(({ on_hold }) => on_hold);
  const rows = phones.filter(({ on_hold }) => !on_hold).map((phone) => phoneRow(phone, site));
  return {
    title: t("People and phones"),
    back: "#/settings",
    content: [
      !site.is_shared && notice("check", t("The server does not let other devices in yet.")),
      held.length > 0 && [notice("check", HELD), held.map(heldCard)],
      addingCard(),
      rows.length > 0 && [h("h2", t("Paired phones")), h("div.rows", rows)],
      h("small", t("A phone that has no name uses the server's own code, and is not listed.")),
    ],
  };
}

/** @param {Phone} phone */
function heldCard({ id, person, role, added_at }) {
  return h(
    "section.card",
    { role: "group", "aria-label": person },
    h(
      "div",
      h("h2", person),
      h("small", dotted(ROLES[role].name, t("added {day}", { day: day(added_at) }), t("on hold"))),
    ),
    h(
      "div.pair",
      action("button", t("Let in again"), () => call("DELETE", `/phones/${id}/hold`).then(redraw)),
      revokeButton(id, person),
    ),
  );
}

function addingCard() {
  const person = drafted("person", h("input", { name: "person", required: true, maxlength: 80 }));
  const roles = Object.entries(ROLES).map(([value, { name, may }], at) =>
    h(
      "label.tick",
      h("input", { type: "radio", name: "role", value, checked: at === 0 }),
      h("span", h("b", name), ` ${may}`),
    ),
  );
  /** @param {Record<string, string>} typed */
  async function add({ person, role }) {
    const phone = await addPhone(person, role);
    forgetDraft("person");
    await tell(pairingCode(phone));
    await redraw();
  }
  const fields = [
    field(t("Person's name"), person),
    h("div", { role: "radiogroup", "aria-label": t("Role") }, roles),
  ];
  return h(
    "section.card",
    h("h2", t("Add a phone")),
    form(fields, "button.primary", t("Make the pairing code"), add),
  );
}

/** @param {NewPhone} phone */
const pairingCode = ({ person, link, qr_code }) => [
  h("h2", t("Pairing code for {person}", { person })),
  h("img.code", { src: qr_code, alt: t("Pairing code") }),
  h("input", { value: link, readonly: true, "aria-label": t("Pairing link") }),
  h("small", t("Scan it with that phone now. It is shown only once.")),
];

/**
 * @param {Phone} phone
 * @param {Site} site
 */
function phoneRow({ id, person, role, added_at, added_by }, site) {
  const added = added_by
    ? t("added {day} by {person}", { day: day(added_at), person: added_by })
    : t("added {day}", { day: day(added_at) });
  const isThis = id === site.phone_id;
  return h(
    "div.row",
    h("div", h("strong", person), h("small", dotted(ROLES[role].name, isThis && t("this phone"), added))),
    revokeButton(id, person, isThis),
  );
}

/** @type {(id: string, person: string, isThisPhone?: boolean) => HTMLElement} */
function revokeButton(id, person, isThisPhone) {
  const question = isThisPhone
    ? t("Revoke this phone? It then needs a new code.")
    : t("Revoke the phone of {person}? It then needs a new code.", { person });
  return action("button.danger", t("Revoke"), () => revokePhone(id).then(redraw), { question });
}
