// The forms that change a spec or an issue.

import { path, post, send } from "../api.js";
import { fill, h } from "../dom.js";
import { area, complain, dialog, field, input, select, split } from "../parts.js";
import { prose } from "../prose.js";

export const STATUSES = ["open", "in_progress", "blocked", "needs_review", "closed"];
const RELATIONS = ["references", "implements", "blocks", "depends-on", "discovered-from", "related"];
const PRIORITIES = { 0: "P0, the most urgent", 1: "P1", 2: "P2", 3: "P3", 4: "P4" };

export const update = (item, fields) => send("PUT", path`/${item.kind}s/${item.id}`, fields);

export function editItem(kind, item, then) {
  const preview = h("div.preview", { tabindex: 0, role: "region", "aria-label": "Preview" });
  let timer;
  const render = () => prose(text.value).then((element) => fill(preview, element), complain);
  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(render, 250);
  }
  const text = area("content", { rows: 16, value: item?.content, oninput });
  const form = [
    field("Title", input("title", { required: true, maxlength: 500, value: item?.title, autofocus: true })),
    h("div.fields",
      field("Priority", select("priority", PRIORITIES, String(item?.priority ?? 2))),
      field("Tags", input("tags", { value: item?.tags?.join(", ") })),
      field("Parent's id", input("parent_id", { value: item?.parent_id })),
      kind === "issue" && field("Assignee", input("assignee", { value: item?.assignee }))),
    h("div.pair", field("Text", text, "Markdown. [[id]] links to a spec or an issue."), preview),
  ];
  async function submit(values) {
    const fields = { ...values, priority: Number(values.priority), tags: split(values.tags) };
    if (item) await update(item, { ...fields, updated_at: item.updated_at }).then(then);
    else location.hash = `/${kind}s/${(await post(`/${kind}s`, fields)).id}`;
  }
  const element = dialog(item ? `Edit ${item.id}` : `New ${kind}`, form, { verb: "Save", submit, wide: true });
  // Escape must not throw a long text away.
  element.addEventListener("cancel", (event) => text.value !== (item?.content ?? "") && event.preventDefault());
  render();
}

export function giveFeedback(item, line, then) {
  const quoted = line && h("blockquote", item.content.split("\n")[line - 1]);
  const form = [quoted, field("Feedback", area("content", { required: true })), field("Kind", select("type", ["comment", "suggestion", "request"]))];
  const submit = (values) => post("/feedback", { ...values, to_id: item.id, line }).then(then);
  dialog(line ? `Feedback on line ${line}` : "Feedback", form, { verb: "Add", submit });
}

export function addLink(item, then) {
  const form = [field(`This ${item.kind}`, select("type", RELATIONS)), field("The other's id", input("to_id", { required: true }))];
  const submit = ({ type, to_id }) => post("/relationships", { from_id: item.id, to_id: to_id.trim(), type }).then(then);
  dialog("Add a link", form, { verb: "Link", submit });
}
