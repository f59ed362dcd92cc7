// The team's two numbers, week by week.

import { get } from "../api.js";
import { lineChart } from "../charts.js";
import { count, duration, fill, h, number } from "../dom.js";
import { card, command, empty, heading, notice, stat, table } from "../parts.js";

const hours = (value) => (value === null ? "–" : duration(value * 3600));
const share = (value) => (value === null ? "–" : `${Math.round(value * 100)}%`);
const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

export function metricsPage() {
  const body = h("div.stack", h("p.loading", "Following each finding through git…"));
  const none = (why) => empty("Nothing to measure yet", why, ["Findings are followed from the day that they are posted, with ", command("sonarremedy prompts --execute")]);
  // This may take long, so the page does not wait for it.
  async function refresh() {
    get("/metrics").then((found) => fill(body, found.weeks.length ? draw(found) : none("No finding has been reported.")), (error) => fill(body, none(error.message)));
  }
  return { element: [heading("Metrics"), body], refresh, topics: [] };
}

function draw({ current, baseline, weeks, notes }) {
  const before = (key, say) => (baseline ? `before prompts: ${say(baseline[key])}` : "");
  function chart(title, key, options) {
    const points = weeks.filter((week) => week[key] !== null).map((week) => [Date.parse(week.start), week[key]]);
    return card(title, points.length ? lineChart(`${title}, by week`, [{ points }], { x: day, dots: true, ...options }) : h("p.quiet", "No finding has got that far yet."));
  }
  const rows = weeks.toReversed().map((week) => [day(week.start), number(week.findings), number(week.fixed), number(week.suppressed), hours(week.mean_hours_to_fix), share(week.share_fixed_before_merge)]);
  return [
    notes.map((note) => notice(note)),
    h("div.stats",
      stat("Mean time to fix", hours(current.mean_hours_to_fix), before("mean_hours_to_fix", hours)),
      stat("Fixed before the merge", share(current.share_fixed_before_merge), before("share_fixed_before_merge", share)),
      stat("Fixed", number(current.fixed), `of ${count(current.findings, "finding")}`)),
    h("div.pair", chart("Mean hours to fix", "mean_hours_to_fix"), chart("Fixed before the merge", "share_fixed_before_merge", { y: share, top: 1 })),
    card("By the week of the report", table(["Week of", "Findings", "Fixed", "Suppressed", "Time to fix", "Before the merge"], rows)),
  ];
}
