// Starts an execution or a follow-up, with an agent's settings.

import { get, path, post } from "../api.js";
import { fill, h } from "../dom.js";
import { area, dialog, field, input, notice, select, split, tick } from "../parts.js";
import { readiness } from "./runs.js";

const SETTINGS = {
  "claude-code": { model: "text", appendSystemPrompt: "text", allowedTools: "list", disallowedTools: "list" },
  codex: { model: "text", fullAuto: "switch" },
  copilot: { model: "text" },
  cursor: { model: "text", forceMode: "switch" },
};
const READERS = { text: String, list: split, switch: (value) => value === "true" };
const labelOf = (key) => key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (first) => first.toUpperCase());

async function agentFields(chosen = "sonarremedy") {
  const { agents } = await get("/agents"), own = h("div.stack");
  function draw(agent) {
    const control = (key, kind) => (kind === "switch" ? select(key, { "": "As set", true: "Yes", false: "No" }) : input(key, { placeholder: "As set" }));
    const settings = Object.entries(SETTINGS[agent] ?? {}).map(([key, kind]) => field(labelOf(key), control(key, kind)));
    fill(own, settings.length > 0 && [notice("This agent has tools, and runs with your rights. Its diff still goes through the proof."), h("div.fields", settings)]);
  }
  const names = { sonarremedy: "SonarRemedy: proposals only", ...Object.fromEntries(agents.map((each) => [each.type, each.available ? each.type : `${each.type} (not installed)`])) };
  const choice = select("agent_type", names, chosen, { onchange: ({ target }) => draw(target.value) });
  for (const option of choice.options) option.disabled = agents.some((each) => each.type === option.value && !each.available);
  draw(chosen);
  return [field("Agent", choice), own];
}

function requestOf(values) {
  const given = Object.entries(SETTINGS[values.agent_type] ?? {}).filter(([key]) => values[key]);
  const agent_config = Object.fromEntries(given.map(([key, kind]) => [key, READERS[kind](values[key])]));
  return { agent_type: values.agent_type, agent_config, prompt: values.prompt };
}

/** For one issue, or else for all that is ready: of one spec, if that is given. */
export async function startExecution({ issue, spec } = {}) {
  const [about, agent, { templates }] = await Promise.all([readiness(), agentFields(), get("/templates")]);
  const names = ["issue", ...Object.keys(templates).filter((name) => !["issue", "follow-up"].includes(name))];
  const form = [about, agent, field("More for the agent", area("prompt")), names.length > 1 && field("Template", select("template", names)), tick("Work in my checkout, with no worktree", "local")];
  async function submit(values) {
    const request = { ...requestOf(values), template: values.template, mode: values.local ? "local" : "worktree" };
    const made = await post(issue ? path`/issues/${issue}/executions` : path`/workflows?spec=${spec ?? ""}`, request);
    location.hash = issue ? `/executions/${made.id}` : "/executions";
  }
  dialog(issue ? `Work on ${issue}` : `Run what is ready${spec ? ` of ${spec}` : ""}`, form, { verb: "Start", submit });
}

export async function followUp(chain, then) {
  const last = chain.findLast((each) => each.agent_type !== "person");
  const form = [field("What next?", area("prompt", { required: true })), await agentFields(last.agent_type)];
  dialog("Follow up", form, { verb: "Start", submit: (values) => post(path`/executions/${last.id}/follow-up`, requestOf(values)).then(then) });
}
