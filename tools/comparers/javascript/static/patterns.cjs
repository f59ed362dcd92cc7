// Regular expressions: whether two are spellings of the same one, and texts that come near to matching one.
"use strict";
const { createHash } = require("crypto");

const PIECE =
  /\(\?<[^=!][^>]*>|\(\?(?:<?[=!]|[a-z-]*:)|\\[pPu]\{[^}]*\}|\\k<[^>]*>|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\c[a-zA-Z]|\\\d+|\\[^]|\[(?:\\[^]|[^\]\\])*\]|\{\d+(?:,\d*)?\}\??|[*+?]\??|[^]/g;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})(\??)$/;
const STRUCTURE = /^(?:[()|^$]|\(\?.*|\\[bB]|\\[1-9]\d*|\\k<.*)$/;
const SHORTHANDS = { "*": [0, Infinity], "+": [1, Infinity], "?": [0, 1] };
const SAMPLES = [..."aZ05_ -.,/:=&%+[]\n\t\u00e9"];
const meanings = new Map();
const spellings = new Map();
let everyUnit;

function bounds(piece) {
  const [, sign, least, comma, most, lazy] = QUANTIFIER.exec(piece);
  return [...(sign ? SHORTHANDS[sign] : [Number(least), comma ? Number(most || Infinity) : Number(least)]), lazy];
}

/** A piece that matches one character stands for the set of those that it matches. */
function meaningOf(piece, flags) {
  if (STRUCTURE.test(piece)) return piece;
  if (QUANTIFIER.test(piece)) return bounds(piece).join() === "1,1," ? "" : `{${bounds(piece)}}`;
  if (/[uv]/.test(flags) && /\\[pPu]|[^\0-\x7f]/.test(piece)) return piece;
  const key = `${flags}/${piece}`;
  if (!meanings.has(key)) {
    everyUnit =
      everyUnit || `${Array.from({ length: 65536 }, (_, unit) => String.fromCharCode(unit)).join("")}\u{1f600}`;
    const others = everyUnit.replace(new RegExp(piece, `${flags.replace(/[gyd]/g, "")}g`), "");
    meanings.set(key, createHash("sha256").update(others, "utf16le").digest("hex"));
  }
  return meanings.get(key);
}

function meaning({ source, flags }) {
  try {
    return `${flags}/${
      flags.includes("v")
        ? source
        : source
            .match(PIECE)
            .map((piece) => meaningOf(piece, flags))
            .filter(Boolean)
            .join(" ")
    }`;
  } catch (error) {
    return `${flags}/${source}`;
  }
}

/** Has `spelling` write these alike wherever they mean the same, and gives what each means. */
function compareSpellings(literals) {
  spellings.clear();
  const first = new Map();
  return literals.map((literal) => {
    const pattern = parsed(literal);
    const meant = meaning(pattern);
    if (!first.has(meant)) first.set(meant, String(pattern));
    spellings.set(String(pattern), first.get(meant));
    return meant;
  });
}

function spelling(pattern) {
  return spellings.get(String(pattern)) || String(pattern);
}

function parsed(literal) {
  const end = literal.lastIndexOf("/");
  return new RegExp(literal.slice(1, end), literal.slice(end + 1));
}

/** A text that the pattern is likely to match. Each `turn` chooses differently. */
function example(literal, turn) {
  const groups = [[[]]];
  for (const piece of parsed(literal).source.match(PIECE)) {
    const choices = groups[groups.length - 1];
    const parts = choices[choices.length - 1];
    if (piece[0] === "(") groups.push(Object.assign([[]], { looks: /[=!]$/.test(piece) }));
    else if (piece === "|") choices.push([]);
    else if (piece === ")" && groups.length > 1) {
      const outer = (groups.pop(), groups[groups.length - 1]);
      outer[outer.length - 1].push(choices.looks ? "" : choices[turn % choices.length].join(""));
    } else if (QUANTIFIER.test(piece)) {
      const [least, most] = bounds(piece);
      parts.push((parts.pop() || "").repeat(Math.min(least + ((turn + 1) % 3), most, 40)));
    } else if (!STRUCTURE.test(piece)) parts.push(member(piece, turn));
  }
  return groups[0][turn % groups[0].length].join("");
}

function member(piece, turn) {
  try {
    const pattern = new RegExp(piece);
    const members = [...new Set([...SAMPLES, ...piece])].filter((each) => pattern.test(each));
    return members[turn % members.length] || "";
  } catch (error) {
    return "";
  }
}

module.exports = { compareSpellings, spelling, example };
