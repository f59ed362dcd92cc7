// All that happened to one finding.

import { get, path } from "../api.js";
import { diff } from "../diff.js";
import { capital, h, when } from "../dom.js";
import { badge, dialog, facts, output } from "../parts.js";

const NAMES = { prompt: "Prompt", reply: "Answer", approved: "Approved by a person" };

export const CHANGED = "This fix changes behaviour";
export const REFUSED = "An earlier edit was refused, since it changed behaviour";

export const placeOf = (finding) => (finding.line ? `${finding.path}:${finding.line}` : finding.path);

export async function showHistory(run, id) {
  const { finding, fix, events } = await get(path`/runs/${run}/findings/${id}`);
  const told = events.map(({ at, kind, text }) => {
    const name = NAMES[kind] ?? capital(kind.replace("refused:", "refused by the "));
    return h("details", { open: kind !== "prompt" }, h("summary", name, h("small", when(at))), kind !== "approved" && output(text));
  });
  const about = facts([
    ["Finding", finding.message],
    ["Place", h("code", placeOf(finding))],
    ["Outcome", [badge(finding.outcome), " ", finding.reason]],
    ["Evidence", fix && evidenceOf(fix)],
  ]);
  const none = !events.length && h("p.quiet", fix ? "No model was asked: this is the analyzer's own fix." : "Nothing has been tried yet.");
  dialog(`History of ${finding.rule}`, [about, differenceOf(REFUSED, finding.refused_difference), differenceOf(CHANGED, fix?.difference), told, none, fix && (await diff(fix.diff))], { wide: true });
}

export function differenceOf(title, difference) {
  if (!difference) return null;
  const rows = ["input", "before", "after"].map((part) => [capital(part), h("code", difference[part])]);
  return h("div.notice.wait", h("strong", title), facts(rows));
}

export function evidenceOf(fix) {
  const named = fix.evidence.map((each) => each.replace("_", " ")).join(", ") || "the checks pass";
  return [named, fix.comparison, fix.reach, fix.unconfirmed && `not confirmed by Sonar: ${fix.unconfirmed}`].filter(Boolean).join("; ");
}
