// for…in steps through a shape's cached keys, and reads each value straight from its slot.
function sums(o) { let sum = 0; for (const key in o) if (o.hasOwnProperty(key)) sum += o[key]; return sum; }
const wide = Object.assign({}, { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6 });
optimize(sums, [wide], [{ x: 1, y: 2 }]);
ir(sums, FINAL, { for_in_keys: 1, for_in_next: 0, call_native: 0, "LoadElement(Tagged +0": 1 });
same([sums(wide), sums({ x: 10, y: 20 })], [21, 30]);
stayed(sums);

// Deleted keys are skipped, getters run, and elements and inherited keys are visited.
function visits(o, doomed) { const seen = []; for (const key in o) { seen.push(key, o[key]); if (doomed) delete o[doomed]; } return seen; }
optimize(visits, () => [{ a: 1, b: 2 }]);
same(visits({ a: 1, get b() { return "got"; } }), ["a", 1, "b", "got"]);
same(visits({ a: 1, b: 2, c: 3 }, "b"), ["a", 1, "c", 3]);
for (const array of [[7], [0.5], ["s"], [, 7]]) {
  optimize(visits, [array], () => [{ a: 1, b: 2 }, "b"]);
  same(visits(array), [String(array.length - 1), array.at(-1)]);
}
same(visits(Object.create({ up: 1 })), ["up", 1]);
