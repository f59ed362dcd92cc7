// Issues as a board or a list, and the list of specs.

import { get, post } from "../api.js";
import { capital, drawing, fill, h, number } from "../dom.js";
import { badge, button, card, command, empty, heading, link, pager, searchBox, table, toggle } from "../parts.js";
import { editItem, STATUSES } from "./item_forms.js";
import { startExecution } from "./launch.js";

const [PAGE, COLUMN] = [50, 25];

export const issuesPage = () => itemsPage("issue", { board: "Board", list: "List", archive: "Archive" });
export const specsPage = () => itemsPage("spec", { list: "List", archive: "Archive" });
export const tags = (item) => (item.tags ?? []).slice(0, 6).map((tag) => h("span.tag", tag));

function itemsPage(kind, views) {
  const body = h("div"), choice = h("div"), route = `/${kind}s`;
  let view = sessionStorage.getItem(route) ?? Object.keys(views)[0], search = "", offset = 0;

  async function load() {
    if (!(await get("/project")).tracker) return null;
    const terms = { brief: true, search };
    if (view === "board") return { columns: await Promise.all(STATUSES.map((status) => get(route, { ...terms, status, limit: COLUMN }))) };
    return { view, ...(await get(route, { ...terms, archived: view === "archive", limit: PAGE, offset })) };
  }
  const refresh = drawing(load, (found) => {
    fill(choice, toggle("View", views, view, (own) => change({ own })));
    const total = found?.columns?.reduce((sum, column) => sum + column.total, 0) ?? found?.total;
    if (!found) fill(body, noTracker(refresh));
    else if (!total) fill(body, none(kind, search, view));
    else fill(body, found.columns ? board(found.columns) : card(null, list(kind, found[`${kind}s`]), pager(total, offset, PAGE, (from) => change({ from }))));
  });
  function change({ own = view, words = search, from = 0 }) {
    [view, search, offset] = [own, words, from];
    sessionStorage.setItem(route, view);
    return refresh();
  }
  const actions = [kind === "issue" && button("Run what is ready", () => startExecution()), button(`New ${kind}`, () => editItem(kind), { kind: "primary" })];
  const filters = h("div.filters", searchBox(`Search ${kind}s`, (words) => change({ words })), choice);
  return { element: [heading(`${capital(kind)}s`, actions), filters, body], refresh, topics: ["tracker"] };
}

function noTracker(refresh) {
  const setUp = button("Set up the tracker", () => post("/tracker").then(refresh), { kind: "primary" });
  return empty("This repository has no tracker", "Specs and issues live in git, in .sudocode/.", [setUp, " or ", command("sonarremedy init --tracker")]);
}

function none(kind, search, view) {
  if (search) return empty("Nothing matches", view === "archive" ? "Try fewer words." : "Try fewer words, or look in the archive.");
  if (view === "archive") return empty("The archive is empty", `Archive a finished ${kind} from its page.`);
  return empty(`No ${kind} yet`, kind === "spec" ? "Write what is wanted, and link issues to it." : ["Add one, or file what a run left with ", command("sonarremedy report --to-tracker")]);
}

function board(columns) {
  const tile = (issue) => h("li", link(`/issues/${issue.id}`, h("span", issue.title), h("small", h("code", issue.id), ` P${issue.priority} `, issue.assignee)));
  return h("div.board", columns.map(({ issues, total }, index) =>
    h("section", h("h2", capital(STATUSES[index]), h("span.count", number(total))), h("ul", issues.map(tile)),
      total > issues.length && h("p.quiet", `${number(total - issues.length)} more. Search, or use the list.`))));
}

function list(kind, items) {
  const status = (item) => (kind === "issue" ? [badge(item.status)] : []);
  const rows = items.map((item) => [h("code", item.id), link(`/${kind}s/${item.id}`, item.title), ...status(item), `P${item.priority}`, tags(item)]);
  return table(["Id", "Title", ...(kind === "issue" ? ["Status"] : []), "Priority", "Tags"], rows);
}
