import { addPhone, getPhones, getSite, revokePhone } from "../api.js";
import { h } from "../dom.js";
import { day, dotted } from "../format.js";
import { call } from "../http.js";
import { action, field, form } from "../parts/controls.js";
import { tell } from "../parts/dialog.js";
import { drafted, forgetDraft } from "../parts/drafts.js";
import { notice } from "../parts/status.js";
import { ROLES } from "../roles.js";
import { redraw } from "../router.js";

const HELD =
  "The server was restored from a backup, which cannot know who was revoked later. " +
  "Let in only the phones that should still work.";

/** @type {Page} */
export async function phonesPage() {
  const [phones, site] = await Promise.all([getPhones(), getSite()]);
  const held = phones.filter(({ on_hold }) => on_hold);
  const rows = phones.filter(({ on_hold }) => !on_hold).map((phone) => phoneRow(phone, site));
  return {
    title: "People and phones",
    back: "#/settings",
    content: [
      !site.is_shared && notice("check", "The server does not let other devices in yet."),
      held.length > 0 && [notice("check", HELD), held.map(heldCard)],
      addingCard(),
      rows.length > 0 && [h("h2", "Paired phones"), h("div.rows", rows)],
      h("small", "A phone that has no name uses the server's own code, and is not listed."),
    ],
  };
}

/** @param {Phone} phone */
function heldCard({ id, person, role, added_at }) {
  const question = `Revoke the phone of ${person}? It then needs a new code.`;
  return h(
    "section.card",
    { role: "group", "aria-label": person },
    h("div", h("h2", person), h("small", dotted(ROLES[role].name, `added ${day(added_at)}`, "on hold"))),
    h(
      "div.pair",
      action("button", "Let in again", () => call("DELETE", `/phones/${id}/hold`).then(redraw)),
      action("button.danger", "Revoke", () => revokePhone(id).then(redraw), { question }),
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
    field("Person's name", person),
    h("div", { role: "radiogroup", "aria-label": "Role" }, roles),
  ];
  return h(
    "section.card",
    h("h2", "Add a phone"),
    form(fields, "button.primary", "Make the pairing code", add),
  );
}

/** @param {NewPhone} phone */
const pairingCode = ({ person, link, qr_code }) => [
  h("h2", `Pairing code for ${person}`),
  h("img.code", { src: qr_code, alt: "Pairing code" }),
  h("input", { value: link, readonly: true, "aria-label": "Pairing link" }),
  h("small", "Scan it with that phone now. It is shown only once."),
];

/**
 * @param {Phone} phone
 * @param {Site} site
 */
function phoneRow({ id, person, role, added_at, added_by }, site) {
  const added = `added ${day(added_at)}${added_by ? ` by ${added_by}` : ""}`;
  const isThis = id === site.phone_id;
  const question = `Revoke ${isThis ? "this phone" : `the phone of ${person}`}? It then needs a new code.`;
  return h(
    "div.row",
    h("div", h("strong", person), h("small", dotted(ROLES[role].name, isThis && "this phone", added))),
    action("button.danger", "Revoke", () => revokePhone(id).then(redraw), { question }),
  );
}
