// Markdown, from the server's tree of it.

import { post } from "./api.js";
import { h } from "./dom.js";

const build = (node) => (typeof node === "string" ? node : h(node[0], node[1], node[2].map(build)));

export async function prose(text) {
  return h("div.prose", (await post("/render/markdown", { text })).tree.map(build));
}
