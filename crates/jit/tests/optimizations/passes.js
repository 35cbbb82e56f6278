// Hoisting, and load and check elimination.
const insideLoop = (f, text) => graphOf(f, FINAL).split(" loop:")[1].split("Poll")[0].split(text).length - 1;

function dot(pair) { let sum = 0; for (let i = 0; i < pair.a.length; i++) sum += pair.a[i] * pair.scale; return sum; }
const pair = { a: Float64Array.of(1, 2, 3.5), scale: 0.5 };
optimize(dot, [pair]);
same(dot(pair), 3.25);
same(["Check", "Load(", "Box", "Overflow"].map((text) => insideLoop(dot, text)), [0, 0, 0, 0], "what the loop repeats");

// The loop writes the field, so its load stays.
function drains(o) { let steps = 0; while (o.left > 0) (o.left -= 1), steps++; return steps; }
optimize(drains, () => [{ left: 3 }]);
same([drains({ left: 5 }), insideLoop(drains, "Load(")], [5, 1]);

function reloads(a, b) { const first = a.m; b.other = 1; return first + a.m; }
optimize(reloads, () => [{ m: 1 }, { other: 0 }]);
ir(reloads, FINAL, { "Load(": 1 });

// The two may be one object.
function mayAlias(a, b) { const first = a.k; b.k = 5; return first + a.k; }
optimize(mayAlias, () => [{ k: 1 }, { k: 2 }]);
const both = { k: 1 };
same(mayAlias(both, both), 6);
ir(mayAlias, FINAL, { "Load(": 2 });

// A sum that is only ever truncated wraps. One that is returned may not.
function wraps(a, b) { return (a + b) | 0; }
optimize(wraps, [1, 2]);
same(wraps(2147483647, 1), -2147483648);
stayed(wraps);
ir(wraps, FINAL, { WithOverflow: 0 });
function grows(a, b) { return a + b; }
optimize(grows, [1, 2]);
exits("Overflow", () => same(grows(2147483647, 1), 2147483648));

// An object that does not escape is made only by an exit.
function temporary(x) { const point = { x, y: 2 }; effect++; return point.x * point.y + [point.y].length; }
let effect = 0;
optimize(temporary, [1]);
ir(temporary, FINAL, { Allocate: 0 });
exits("Overflow", () => same(temporary(2 ** 30), 2 ** 31 + 1));

// An arguments object that is only read is not made either, unless an exit needs it.
function count() { let sum = 0; for (let i = 0; i < arguments.length; i++) sum += arguments[i]; return sum; }
optimize(count, [1, 2, 3, 4, 5, 6]);
ir(count, FINAL, { CallRuntime: 0 });
exits("NotInt32", () => same(count(1, 2, 3, 4, 0.5, 6), 16.5));
