// Keeps count of what the inputs have shown about the changed code, and says what is still lacking.
"use strict";

const WAYS = {
  condition: ["true", "false"],
  nullish: ["true", "false"],
  nothing: ["null", "undefined"],
  ordering: ["equal"],
};
const MOST_TRIES = 150;
const LACKS = {
  ran: (code) => `reaches \`${code}\``,
  true: (code, kind) => `makes \`${code}\` ${kind === "nullish" ? "null or undefined" : "true"}`,
  false: (code, kind) => (kind === "nullish" ? `gives \`${code}\` a value` : `makes \`${code}\` false`),
  null: (code) => `makes \`${code}\` null`,
  undefined: (code) => `makes \`${code}\` undefined`,
  equal: (code) => `makes both sides of \`${code}\` equal`,
};

/** For one version. */
class Evidence {
  constructor(version) {
    this.version = version;
    this.hits = new Set();
    const probes = version.probes.map((probe, id) => ({ ...probe, id }));
    this.needed = probes
      .filter((probe) => probe.required)
      .flatMap((probe) => (WAYS[probe.kind] || ["ran"]).map((way) => ({ probe, way, hit: `${probe.id} ${way}` })));
    this.required = new Set(this.needed.map(({ hit }) => hit));
    // A condition that sticks one way may be harmless, as a short cut is. If neither way shows, nothing has.
    // But an edit that adds or removes a condition is such a mutant itself, so there each way has to show.
    this.mutants = probes
      .filter((probe) => probe.mutated)
      .flatMap((probe) => {
        const ways = probe.kind === "condition" ? [true, false] : [undefined];
        return ways.map((way) => ({
          id: probe.id,
          name: probe.novel ? `${probe.id} ${way}` : probe.id,
          probe,
          way,
          tries: 0,
          differsAt: `${probe.id} ${way === undefined ? "ran" : !way}`,
        }));
      });
    this.killed = new Set();
  }

  isNews(hits) {
    return [...hits].some((hit) => !this.hits.has(hit));
  }

  touches(hits) {
    return [...hits].some((hit) => this.required.has(hit));
  }

  add(hits) {
    for (const hit of hits) this.hits.add(hit);
  }

  /** The mutants that an input with these hits could show up. Each gets fewer of the inputs as it survives them. */
  worthTrying(hits) {
    const alive = this.mutants.filter(
      (each) => !this.killed.has(each.name) && (hits.has(each.differsAt) || each.probe.loading),
    );
    return alive.filter((each) => ++each.tries < MOST_TRIES || each.tries % 5 === 0);
  }

  /** Runs `differs` with each of these mutants in place. */
  async tryMutants(mutants, differs) {
    const { version } = this;
    for (const mutant of mutants) {
      if (this.killed.has(mutant.name)) continue;
      version.mutant = mutant;
      version.isStale = version.isStale || mutant.probe.loading;
      if (await differs()) this.killed.add(mutant.name);
      version.mutant = null;
      version.isStale = version.isStale || mutant.probe.loading;
    }
  }

  lack() {
    const where = this.version.side === "old" ? " in the old code" : "";
    const unmet = this.needed.find(({ hit }) => !this.hits.has(hit));
    if (unmet)
      return `No input was found that ${LACKS[unmet.way](unmet.probe.code, unmet.probe.kind)}${where}. A test with one would let it be compared.`;
    const alive = this.mutants.find(({ name }) => !this.killed.has(name));
    return alive
      ? `Nothing that the inputs showed depends on \`${alive.probe.code}\`${where}. A test in which it matters would let it be compared.`
      : "";
  }
}

module.exports = { Evidence };
