// The harness provides optimizeNextCall(f), isOptimized(f), graphOf(f, stage), and
// statistic(name), where the name is "functions", "loops", "exits" or an exit's reason.

function show(value) {
  if (Array.isArray(value)) return `[${Array.from(value, (item, i) => (i in value ? show(item) : "hole"))}]`;
  if (typeof value === "string") return `"${value}"`;
  return Object.is(value, -0) ? "-0" : String(value);
}

function same(actual, expected, what = "the answer") {
  if (show(actual) !== show(expected)) throw new Error(`${what} is ${show(actual)}, not ${show(expected)}`);
}

// Gathers feedback from these lists of arguments, then compiles `f`. A function gives a fresh list each time.
function optimize(f, ...calls) {
  const run = (args) => f(...(typeof args === "function" ? args() : args));
  for (let round = 0; round < 12; round++) calls.forEach(run);
  optimizeNextCall(f);
  calls.forEach(run);
  stayed(f);
}

function stayed(f) {
  same(isOptimized(f), true, `whether ${f.name} is optimized`);
}

// Checks that `action` makes optimized code exit for this reason.
function exits(reason, action) {
  const before = statistic(reason);
  action();
  same(statistic(reason) > before, true, `whether there was an exit for ${reason}`);
}

// Checks how often each text occurs in the graph after a stage. `true` means at least once.
function ir(f, stage, counts) {
  const graph = graphOf(f, stage);
  for (const [text, expected] of Object.entries(counts)) {
    const count = graph.split(text).length - 1;
    if (expected === true ? count === 0 : count !== expected) {
      throw new Error(`after ${stage}, ${f.name} has ${count} of ${text}, not ${expected}:\n${graph}`);
    }
  }
}

const BUILT = "graph building", FINAL = "the last pass";
