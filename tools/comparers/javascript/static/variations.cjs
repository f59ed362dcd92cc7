// Small changes to a recorded call. A change is `odd` if nothing shows that callers ever give such a value.
"use strict";
const { example } = require("./patterns.cjs");

const UNDEFINED = { is: "undefined" };
const NAN = { is: "number", text: "NaN" };
const MOST_PLACES = 60;
const LONGEST = 2000;
const ODD_TEXTS = ["toString", "constructor", "0x1f", "1e3", "$&", "\u{1f600}", "\u0130\u00df"];

function kindOf(node) {
  if (node === null) return "null";
  return typeof node === "object" ? node.is : typeof node;
}

const array = (items) => ({ is: "array", items, props: [] });
const object = (props) => ({ is: "object", props });

/** Each value in a call, the outer ones first, with a function that gives the call with another in its place. */
function placesIn(input) {
  const places = [];
  const swapped = (list, index, value) => Object.assign([...list], { [index]: value });
  const addCall = (call, put, label) => {
    call.args.forEach((node, index) => {
      places.push({
        node,
        label: `${label}${index}`,
        parameter: label ? -1 : index,
        depth: 0,
        put: (value) => put({ ...call, args: swapped(call.args, index, value) }),
      });
    });
    if (call.self !== undefined)
      places.push({
        node: call.self,
        label: `${label}this`,
        isState: true,
        depth: 0,
        put: (self) => put({ ...call, self }),
      });
  };
  addCall(input, (call) => call, "");
  if (input.later) addCall(input.later, (later) => ({ ...input, later }), "later ");
  for (const place of places) {
    const { node } = place;
    if (places.length > MOST_PLACES || node === null || typeof node !== "object") continue;
    const add = (child, step, rebuilt) => {
      places.push({
        ...place,
        node: child,
        label: `${place.label}.${step}`,
        depth: place.depth + 1,
        holders: [...(place.holders || []), node],
        put: (value) => place.put({ ...node, ...rebuilt(value) }),
      });
    };
    (node.is === "bytes" ? [] : node.items || [])
      .slice(0, 4)
      .forEach((item, index) => add(item, "*", (value) => ({ items: swapped(node.items, index, value) })));
    for (const list of ["props", "pairs"]) {
      (node[list] || []).forEach((pair, index) =>
        add(pair[1], pair[0], (value) => ({ [list]: swapped(node[list], index, swapped(pair, 1, value)) })),
      );
    }
  }
  return places;
}

class Variations {
  constructor(target, recorded) {
    const { strings, numbers, keys, patterns } = target.constants;
    this.target = target;
    this.keys = keys;
    this.numbers = numbers.slice(0, 12);
    /** One past each number that only one version has. If that limits a size, only a larger input shows it. */
    this.lengths = target.limits
      .filter((each) => Number.isInteger(each) && each > 8 && each <= LONGEST)
      .sort((one, other) => one - other)
      .slice(0, 3)
      .map((each) => each + 1);
    this.strings = [
      ...new Set([
        ...strings.slice(0, 16),
        ...patterns.slice(0, 5).flatMap((each) => [0, 1, 2].map((turn) => example(each, turn))),
      ]),
    ];
    /** Some values of each kind that the checks gave, by their place. */
    this.seen = new Map();
    for (const { label, node } of recorded.flatMap(placesIn)) {
      if (!this.seen.has(label)) this.seen.set(label, new Map());
      const kinds = this.seen.get(label);
      const some = kinds.get(kindOf(node)) || [];
      if (some.length < 4 && !some.includes(node) && kindOf(node) !== "same") kinds.set(kindOf(node), [...some, node]);
    }
  }

  /** Each as a function that gives the changed call. */
  of(input) {
    return this.byPlace(input).flat();
  }

  /** A list of changes for each value in the call. */
  byPlace(input) {
    const lists = [];
    const offer = (make, isOdd) =>
      lists[lists.length - 1].push(() => ({ ...make(), isOdd: Boolean(input.isOdd || isOdd), isChanged: true }));
    const places = placesIn(input);
    for (const place of places) {
      lists.push([]);
      const put = (value, isOdd) => value !== place.node && offer(() => place.put(value), isOdd || place.isState);
      this.alike(place, places, put);
      this.unlike(place, put);
    }
    const next = input.args.length;
    if (next < this.target.arity) {
      lists.push([]);
      const put = (value, isOdd) => offer(() => ({ ...input, args: [...input.args, value] }), isOdd);
      this.unlike({ node: UNDEFINED, label: String(next), parameter: next, depth: 0 }, put);
    }
    return lists.filter((list) => list.length);
  }

  alike(place, places, put) {
    const { node } = place;
    const kind = kindOf(node);
    const others = places
      .filter((each) => each !== place && kindOf(each.node) === kind)
      .slice(0, 4)
      .map((each) => each.node);
    // A tree or a chain grows by a level, where a copy of the whole takes the place of a like part.
    const whole = this.target.descends && (place.holders || []).find((each) => each.is === kind);
    if (whole) put({ ...whole, id: undefined });
    if (kind === "boolean") put(!node);
    else if (typeof node === "number") this.number(node, others, places, put);
    else if (kind === "string") this.string(node, others, places, put);
    else if (kind === "array" || kind === "set") this.list(node, this.allows(place, "undefined", true), put);
    else if (kind === "object") this.object(node, place, put);
    else if (kind === "map")
      [[], node.pairs.slice(1), [...node.pairs].reverse()].forEach((pairs) => put({ ...node, pairs }));
    else if (kind === "bytes")
      [[], node.items.slice(1), [...node.items, ...node.items]].forEach((items) => put({ ...node, items }));
    else if (kind === "iterator") [[], [0], ["a", "b", "a"]].forEach((items) => put({ ...node, items }, true));
    else if (kind === "promise")
      [{ value: 1 }, { value: "a" }, { rejects: true }].forEach((how) => put({ ...node, ...how }, !how.rejects));
    else if (kind === "date" && typeof node.time === "number") {
      [
        0,
        ...others.map((each) => each.time),
        ...[1, -1, 864e5, 40 * 864e5, -400 * 864e5].map((step) => node.time + step),
      ].forEach((time) => put({ ...node, time }));
    } else if (kind === "function") {
      for (const does of ["throws", ...(this.target.awaits ? ["waits", "rejects"] : [])])
        [undefined, 2].forEach((at) => put({ ...node, does, at }, place.depth > 1));
      for (const value of place.depth ? [UNDEFINED, false, true, array([])] : [UNDEFINED, null, false, true, 0, 1, ""])
        put({ ...node, does: "returns", value }, true);
    }
    if (kind === "object" || kind === "array")
      others.filter((each) => each.id < node.id && !place.isState).forEach(({ id }) => put({ is: "same", id }, true));
  }

  number(value, others, places, put) {
    const lengths = places
      .map(({ node }) => (typeof node === "string" ? node : node && node.items))
      .filter(Boolean)
      .slice(0, 2)
      .map((each) => each.length);
    const near = [...this.numbers, ...others.filter((each) => typeof each === "number"), ...lengths].flatMap((each) => [
      each,
      each - 1,
      each + 1,
    ]);
    for (const each of new Set([0, 1, 2, 10, value + 1, value - 1, value * 2, value * 10, 100, 1000, ...near]))
      put(each, each < 0 && value >= 0 && !this.numbers.length);
    for (const each of [-1, -value, -2.5]) put(each, false);
    for (const each of [value + 0.5, 0.1, 1.005, ...this.numbers.slice(0, 4).map((constant) => constant + 0.5)])
      put(each, Number.isInteger(value));
    for (const each of [NAN, 2 ** 31, 2 ** 32 + 1]) put(each, true);
  }

  string(value, others, places, put) {
    const middle = value.length >> 1;
    const keys = places
      .flatMap(({ node }) => (node && (node.props || node.pairs)) || [])
      .map(([key]) => key)
      .filter((key) => typeof key === "string");
    const plain = [
      "",
      " ",
      "a",
      "0",
      "10",
      "-1.5",
      "08",
      "12px",
      ` ${value} `,
      value.toUpperCase(),
      value.toLowerCase(),
      value + value,
      `${value} ${value}`,
    ];
    plain.push(
      value.slice(1),
      value.slice(0, -1),
      value.slice(0, 1),
      [...value].reverse().join(""),
      `${value}\n${value}`,
      `${value}\r\n${value}`,
      `\t${value}\t`,
      `${value}\u00e9`,
      `x${value}`,
      `${value}x`,
    );
    plain.push(...others, ...keys.slice(0, 4), ...this.keys.slice(0, 6));
    for (const length of this.numbers.filter((each) => Number.isInteger(each) && each > 1 && each < 300).slice(0, 3)) {
      plain.push(...[-1, 0, 1].map((step) => value.padEnd(length + step, "abcdefghij").slice(0, length + step)));
    }
    for (const each of this.strings) {
      plain.push(
        each,
        each + value,
        value + each,
        value.slice(0, middle) + each + value.slice(middle),
        `${each}${value}${each}${each}a`,
      );
      if (each && value.includes(each)) plain.push(value.split(each).join(""));
    }
    for (const each of new Set(plain)) if (each.length < LONGEST) put(each);
    for (const length of this.lengths) put(value.padEnd(length, "abcdefghij"));
    for (const each of [...ODD_TEXTS, `\u00a0${value}\u00a0`]) put(each, true);
  }

  list(node, mayLack, put) {
    const { items } = node;
    const [first] = items;
    const copy = (item) => (item && typeof item === "object" ? { ...item, id: undefined } : item);
    const lists = [
      [],
      items.slice(0, 1),
      items.slice(1),
      items.slice(0, -1),
      [...items].reverse(),
      [...items.slice(1), ...items.slice(0, 1)],
    ];
    if (items.length && items.length < 40) {
      lists.push([...items, copy(first)], [copy(first), ...items], [...items, ...items.map(copy)]);
      for (const length of this.numbers
        .filter((each) => Number.isInteger(each) && each > 1 && each < 130)
        .slice(0, 3)) {
        lists.push(
          ...[0, 1].map((step) =>
            Array.from({ length: length + step }, (_, index) => copy(items[index % items.length])),
          ),
        );
      }
    }
    for (const length of items.length ? this.lengths : [])
      lists.push(Array.from({ length }, (_, index) => copy(items[index % items.length])));
    if (typeof first === "number") lists.push([10, 9, 100, 1], [0, ...items], [-3, -1, -2], [...items, 0]);
    if (typeof first === "string") lists.push(["b", "B", "a", "10", "9"], ["", ...items], [...items, ""]);
    for (const each of lists) put({ ...node, items: each });
    if (!items.length) [1, "a"].forEach((item) => put({ ...node, items: [item] }, true));
    if (mayLack && node.is === "array") put({ ...node, items: [{ is: "hole" }, ...items] }, true);
  }

  object(node, place, put) {
    const { props } = node;
    const held = new Set(props.map(([key]) => key));
    if (place.isState && place.depth === 0) return;
    const mayLack = this.allows(place, "undefined", true);
    if (mayLack)
      props
        .slice(0, 12)
        .forEach((_, index) =>
          put({ ...node, props: props.filter((each, other) => other !== index) }, Boolean(node.name)),
        );
    if (node.name) return;
    if (mayLack) put({ ...node, props: [] });
    if (mayLack && props.length > 5)
      [props.slice(0, props.length >> 1), props.slice(props.length >> 1)].forEach((half) =>
        put({ ...node, props: half }),
      );
    put({ ...node, props: [...props].reverse() });
    const sample = props.length ? props[0][1] : 1;
    const last = props.length && typeof props[props.length - 1][0] === "string" ? props[props.length - 1][0] : "a";
    for (const key of ["extra", `${last}x`, `${last}0x`, last.toUpperCase(), "10"].filter((each) => !held.has(each))) {
      put({ ...node, props: [...props, [key, sample]] });
    }
    for (const key of [...this.keys.slice(0, 10), ...this.strings.slice(0, 3)].filter((each) => !held.has(each))) {
      const known = [...(this.seen.get(`${place.label}.${key}`) || new Map()).values()].flat();
      for (const value of known.length ? known.slice(0, 3) : [true, 0, 2, "a"])
        put({ ...node, props: [...props, [key, value]] }, !known.length);
    }
    if (!node.inherits && !place.isState) {
      put({ ...node, bare: !node.bare }, true);
      put({ ...node, inherits: object([["inherited", sample]]) }, true);
      if (props.length) put({ ...node, inherits: object(props.slice(0, 1)), props: props.slice(1) }, true);
    }
  }

  /** Whether the declared type, if there is one, allows a kind of value here. */
  allows(place, kind, inside = place.depth > 0) {
    const declared = this.target.declared[place.parameter];
    return !declared || declared[inside ? "inside" : "itself"].includes(kind);
  }

  unlike(place, put) {
    const { node } = place;
    const kind = kindOf(node);
    const seen = this.seen.get(place.label) || new Map();
    if (place.isState && place.depth === 0) return;
    for (const [other, values] of seen)
      if (other !== "hole") values.slice(0, other === kind ? 4 : 2).forEach((each) => put(each));
    if (place.isState) return;
    const declared = place.depth === 0 && this.target.declared[place.parameter];
    const isNothing = kind === "undefined" || kind === "null";
    // Where the checks gave only objects, a null stands for a missing object, and a number would be out of place.
    const known = isNothing ? [...seen.keys()].filter((each) => each !== "undefined" && each !== "null") : [kind];
    const isSimple = !known.length || known.some((each) => ["string", "number", "boolean"].includes(each));
    const name = place.depth ? place.label.split(".").pop() : this.target.parameters[place.parameter];
    // But code that asks whether it has an object expects to be given something else.
    const mayBeSimple = isSimple || (this.target.tested[kind] || []).includes(name);
    const samples = {
      undefined: [UNDEFINED],
      null: [null],
      string:
        typeof node === "number"
          ? [String(node), "", "0", "a"]
          : ["", "a", ...(isNothing ? this.strings.slice(0, 6) : [])],
      number: [
        0,
        1,
        ...(kind === "string" && node.trim() && Number.isFinite(Number(node)) ? [Number(node)] : []),
        ...(isNothing ? this.numbers.slice(0, 4) : []),
      ],
      boolean: [false, true],
      array: [array([]), array([node]), array([node, node])],
      object: [
        object([]),
        object([["a", node]]),
        ...(isNothing ? this.keys.slice(0, 6).map((key) => object([[key, true]])) : []),
      ],
      function: [{ is: "function", does: "returns", value: node, length: 0, name: "" }],
    };
    for (const [other, values] of Object.entries(samples)) {
      const asked = this.target.tested[other];
      const isAsked = Boolean(asked) && asked.includes(name);
      // Code often asks about a value under another name, such as an item under that of a loop's variable.
      const isTested = isAsked || (Boolean(asked) && (isSimple || place.label.endsWith("*")));
      const isNamed = Boolean(declared) && declared.itself.includes(other);
      const isPlausible =
        other === "undefined" || other === "null" || (mayBeSimple && ["string", "number", "boolean"].includes(other));
      if (other === kind || !(isTested || isNamed || isPlausible) || !this.allows(place, other)) continue;
      const isExpected = (isNamed && !declared.open) || isAsked;
      values.forEach((value) => put(value, !isExpected));
    }
    // A sum of money or a date takes part in arithmetic like a number, but is written differently.
    if (this.target.converts && typeof node === "number" && this.allows(place, "object"))
      put({ is: "amount", value: node }, true);
  }
}

module.exports = { Variations };
