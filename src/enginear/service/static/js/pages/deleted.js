import { getDeletedMachines, undeleteMachine } from "../api.js";
import { h } from "../dom.js";
import { day, dotted, signed } from "../format.js";
import { t } from "../language.js";
import { action } from "../parts/controls.js";

/** @type {Page} */
export async function deletedPage() {
  const deleted = await getDeletedMachines();
  return {
    title: t("Deleted machines"),
    back: "#/",
    content: deleted.length
      ? h("div.rows", deleted.map(deletedRow))
      : h("p.card", t("No machine is deleted.")),
  };
}

/** @param {DeletedMachine} machine */
function deletedRow({ id, name, place, deleted_at, deleted_by, kept_until }) {
  const bringBack = () => undeleteMachine(id).then(() => location.replace(`#/machines/${id}`));
  return h(
    "div.row",
    h(
      "div",
      h("strong", dotted(name, place)),
      h("small", t("Deleted: {signed}", { signed: signed({ by: deleted_by, at: deleted_at }) })),
      h("small", t("Kept until {day}", { day: day(kept_until) })),
    ),
    action("button", t("Bring back"), bringBack),
  );
}
