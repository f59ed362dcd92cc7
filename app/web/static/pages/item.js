// One spec or issue, with its feedback beside the lines that it is about.

import { get, path, send } from "../api.js";
import { capital, drawing, fill, h, when } from "../dom.js";
import { badge, button, card, complain, facts, heading, link, notice, select } from "../parts.js";
import { prose } from "../prose.js";
import { addLink, editItem, giveFeedback, STATUSES, update } from "./item_forms.js";
import { tags } from "./items.js";
import { startExecution } from "./launch.js";

const INVERSE = { blocks: "blocked by", "depends-on": "needed by", implements: "implemented by", references: "referenced by", "discovered-from": "led to" };

export function itemPage(kind, id) {
  const element = h("div");
  const load = () => Promise.all([get(path`/${kind}s/${id}`), kind === "issue" ? get("/executions", { issue_id: id }) : null]);
  const refresh = drawing(load, async ([item, runs]) => {
    const text = await annotated(item, refresh);
    const clash = item.in_conflict && `A merge kept two versions of this text. Edit it to settle that. ${(item.conflicts ?? []).map((each) => `The other title: ${each.other}`).join(" ")}`;
    fill(element, head(item, refresh), notice(clash), h("div.item-page", card(null, text), h("div.stack", about(item, refresh), links(item, refresh), executions(runs), events(item))));
  });
  return { element, refresh, topics: ["tracker", "runs"] };
}

function head(item, refresh) {
  const run = item.kind === "spec" ? button("Run its issues", () => startExecution({ spec: item.id })) : item.status !== "closed" && button("Start an execution", () => startExecution({ issue: item.id }));
  const archive = button(item.archived ? "Restore" : "Archive", () => update(item, { archived: !item.archived }).then(refresh));
  return heading([item.title, Boolean(item.archived) && badge("archived")], archive, run, button("Edit", () => editItem(item.kind, item, refresh), { kind: "primary" }));
}

async function annotated(item, refresh) {
  const text = await prose(item.content ?? ""), blocks = [...text.querySelectorAll("[data-line]")], loose = [];
  for (const said of item.feedback_received.filter((each) => !each.dismissed).reverse()) {
    const line = said.anchor?.anchor_status === "stale" ? null : said.anchor?.line_number;
    const block = line && blocks.findLast((each) => Number(each.dataset.line) <= line), note = await remark(said, refresh);
    if (!block) loose.unshift(note);
    else if (block.matches("li")) block.append(note);
    else block.after(note);
  }
  for (const block of blocks.filter((each) => !each.matches("pre, table, li > p"))) {
    const line = Number(block.dataset.line), onclick = () => giveFeedback(item, line, refresh);
    block.prepend(h("button.anchor", { type: "button", "data-key": `line ${line}`, "aria-label": `Feedback on line ${line}`, onclick }));
  }
  const hint = item.content ? h("span.quiet", "Or point at a paragraph, and press its plus.") : null;
  return [item.content ? text : h("p.quiet", "It has no text yet."), loose, h("div.actions.foot", button("Add feedback", () => giveFeedback(item, null, refresh)), hint)];
}

async function remark(said, refresh) {
  const status = said.anchor?.anchor_status, dismiss = () => send("PUT", path`/feedback/${said.id}`, { dismissed: true }).then(refresh);
  const from = h("span", h("strong", capital(String(said.feedback_type ?? "comment"))), ` from ${said.agent ?? said.from_id} `, status && status !== "valid" && badge(status));
  const was = status === "stale" && h("blockquote", String(said.anchor.text_snippet ?? ""));
  return h("div.remark", h("div.by", from, button("Dismiss", dismiss, { kind: "link" })), was, await prose(String(said.content ?? "")));
}

function about(item, refresh) {
  const onchange = ({ target }) => update(item, { status: target.value }).then(refresh, complain);
  return card("About", facts([
    ["Id", h("code", item.id)],
    ["Status", item.kind === "issue" && select("status", STATUSES, item.status, { "aria-label": "Status", "data-key": "status", onchange })],
    ["Priority", `P${item.priority}`],
    ["Assignee", item.assignee],
    ["Parent", item.parent_id && link(`/${item.kind}s/${encodeURIComponent(item.parent_id)}`, item.parent_id)],
    ["Tags", tags(item)],
    ["Updated", when(item.updated_at)],
  ]));
}

function links(item, refresh) {
  const line = (how, other) =>
    h("li", h("small", how, " ", other.status && badge(other.status)), other.kind ? link(`/${other.kind}s/${other.id}`, other.title) : `${other.id} (missing)`);
  const linked = item.links.map((each) => line(each.direction === "in" ? (INVERSE[each.type] ?? each.type) : each.type, each));
  return card("Links", h("ul.lines", item.children.map((child) => line("child", child)), linked), button("Add a link", () => addLink(item, refresh)));
}

function executions(found) {
  const lines = found?.executions.map((each) => h("li", link(`/executions/${each.id}`, each.id), ` ${each.agent_type} `, badge(each.status)));
  return lines?.length ? card("Executions", h("ul.lines", lines)) : null;
}

function events(item) {
  const lines = item.events.slice(-8).reverse().map((each) => h("li", `${capital(each.type)} by ${each.actor}`, h("small", when(each.at))));
  return lines.length ? card("Events", h("ul.lines", lines)) : null;
}
