#!/usr/bin/env node
'use strict'
function process() { return 'own' }

function strict() {
  "use strict"
  return this === undefined
}

function grade(score) {
  if (score < 0) return 'low' // UNRUN
  if (score < 10) return 'mid' // a trailing comment
  else if (score < 20) return 'high'
  else if (score > 99) { // UNRUN
    return 'top' // UNRUN
  } else { // UNRUN
  }
}

function pick(key) {
  outer: for (const round of [1, 2]) for (;;) continue outer
  switch (key) {
    case 1:
    case 2:
      return 'small'
    case 3: // UNRUN
    default: // UNRUN
      return 'other' // UNRUN
  }
}

class Base { constructor(size) { this.size = size } }
class Box extends Base {
  static count = 0
  label = 'box'
  constructor() {
    super(2)
  }
  unused() {} // UNRUN
}
class Idle {
  label = 'idle' // UNRUN
}

const twice = value => ({ value: value * 2 })
const curried = a => b => a + b
const never = value => value // UNRUN
let total = 0
do total++; while (total < 3)
try {
  total++
} catch (error) { // UNRUN
}
;[1].forEach(number => total += number)
console.log(process(), strict(), grade(1), grade(12), pick(2), new Box(), twice(1), twice.name, curried(1)(2), total)
console.log(new Function(`return ${twice}`)()(2))
