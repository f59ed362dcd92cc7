// Builds elements. Text only ever goes in as text, and the CSP refuses anything else.

const SVG = new Set(["svg", "path", "line", "text", "circle", "g"]);

export function h(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  const element = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  element.append(...present(parts));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (key === "value") element.value = value ?? "";
    else if (key === "class") element.classList.add(...String(value).split(" ").filter(Boolean));
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return element;
}

const present = (parts) => parts.flat(Infinity).filter((part) => part != null && part !== false && part !== "");

/** Replaces the children, and keeps the keyboard's place on the element with the same `data-key`. */
export function fill(element, ...parts) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(parts));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

/** Gives a function that draws data only if it is the latest asked for, and has changed. */
export function drawing(load, draw) {
  let drawn, asked = 0;
  return async () => {
    const own = ++asked, data = await load(), text = JSON.stringify(data);
    if (own !== asked || text === drawn) return;
    drawn = text;
    await draw(data);
  };
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : /(x|ch)$/.test(noun) ? "es" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const capital = (name) => words(name).replace(/^./, (first) => first.toUpperCase());

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${(seconds / 3600).toFixed(1)} h` : `${(seconds / 86400).toFixed(1)} days`;
}

/** From seconds since 1970, or from either of the tracker's forms. */
export function when(time) {
  const date = new Date(typeof time === "number" ? time * 1000 : String(time).replace(/ ([\d:]+)$/, "T$1Z"));
  return isNaN(date) ? "" : date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
