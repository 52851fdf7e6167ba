import { knownMachines } from "../api.js";
import { h } from "../dom.js";
import { dotted, when } from "../format.js";
import { t } from "../language.js";
import { labelWords } from "../parts/naming.js";
import { remarkCard, remarkLines } from "../parts/remarks.js";
import { notice } from "../parts/status.js";
import { evictionWarning, unsentControls } from "../parts/unsent.js";
import { looseRemarks } from "../queue/remarks.js";
import { waiting } from "../queue/storage.js";

/** @type {Page} */
export async function waitingPage() {
  const [unsent, machines] = await Promise.all([waiting(), knownMachines().catch(() => [])]);
  const cards = unsent.map((one) =>
    h(
      "section.card",
      h(
        "div",
        h("h2", one.machineName),
        h("small", dotted(when(one.recordedAt), one.label && labelWords(one.label))),
      ),
      remarkLines(one.id),
      one.problem && notice(one.refusal ? "alarm" : "unchecked", one.problem),
      h("a.button", { href: `#/recordings/${one.id}` }, t("Note or fault")),
      unsentControls(one, machines),
    ),
  );
  cards.push(...(await looseRemarks()).map(remarkCard));
  return {
    title: t("Waiting on this phone"),
    back: "#/",
    follows: true,
    content: cards.length
      ? [unsent.length > 0 && (await evictionWarning()), cards]
      : h("p.card", t("Nothing is waiting on this phone.")),
  };
}
