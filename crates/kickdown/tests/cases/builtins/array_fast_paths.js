// Each method must treat every kind of array as it treats a proxy of it, which takes no direct path.
const text = v => Array.isArray(v) ? `[${Array.from(v.keys(), i => i in v ? text(v[i]) : "_")}]` : Object.is(v, -0) ? "-0" : String(v);
const makers = {
  empty: () => [], ints: () => [3, 1, 2, 1], doubles: () => [1.5, NaN, -0, 2], mixed: () => ["b", undefined, 1, null],
  holey: () => [2, , 1, ,], holeyDoubles: () => [, 0.5, , 2], frozen: () => Object.freeze([2, 1, 3]),
  fixedLength: () => Object.defineProperty([2, 1, 3], "length", { writable: false }),
  longDoubles: () => Array.from({ length: 50 }, (_, i) => i % 19 / 2),
  shifted: () => { const a = Array.from({ length: 40 }, (_, i) => i % 7); a.shift(); a.shift(); return a; },
};
const shrinking = a => ({ valueOf() { Reflect.set(a, "length", 1); return 0; } });
const uses = [
  a => a.push(0.5, "x"), a => a.pop(), a => a.shift(), a => a.unshift(0.5), a => a.unshift(), a => a.reverse(),
  a => a.splice(0, 2), a => a.splice(1, 1, "p", "q"), a => a.splice(-1), a => a.splice(shrinking(a), 2),
  a => a.fill(0.5, 1, -1), a => a.fill("s"), a => a.fill(7, shrinking(a)), a => a.copyWithin(1, 0), a => a.copyWithin(0, 2),
  a => a.slice(1), a => a.slice(shrinking(a)), a => a.concat([0.5], "s", [, 1], a), a => a.flat(), a => a.join("-"),
  a => [1, 2.0, 0, NaN, undefined, "b"].map(v => [a.indexOf(v), a.lastIndexOf(v, -2), a.includes(v)]),
  a => a.indexOf("inherited", shrinking(a)), a => [0.5, 6].map(v => [a.indexOf(v, 17), a.lastIndexOf(v)]),
  a => a.includes(undefined, shrinking(a)), a => a.sort(), a => a.sort((x, y) => (y | 0) - (x | 0)), a => a.toSorted(),
  a => a.toReversed(), a => a.toSpliced(1, 1, 0.5), a => a.with(-1, "w"), a => Array.from(a),
  a => a.map(v => v / 2), a => a.map((v, i) => (i || a.pop(), v)), a => a.filter(v => v), a => a.reduceRight((s, v) => s + v, ""),
];
function outcome(use, array, view) {
  let result;
  try { result = text(use(view)); } catch (error) { result = error.name; }
  return result + text(array);
}
function compareAll(label) {
  let hash = 0;
  for (const [name, make] of Object.entries(makers)) for (const use of uses) {
    const direct = make(), hidden = make();
    const got = outcome(use, direct, direct), wanted = outcome(use, hidden, new Proxy(hidden, {}));
    if (got !== wanted) console.log(`${name}: ${use} gave ${got}, not ${wanted}`);
    for (let i = 0; i < got.length; i++) hash = Math.imul(hash, 31) + got.charCodeAt(i) | 0;
  }
  console.log(label, hash);
}
compareAll("plain");
Array.prototype[1] = "inherited";
compareAll("with an inherited element");
delete Array.prototype[1];

function sliced(a) { a = "changed"; return Array.prototype.slice.call(arguments); }
console.log(text(sliced(1, 2)), text(Array.prototype.slice.call((function () { arguments.length = 3; return arguments; })(1))));
console.log(Math.max.apply(null, Array.from({ length: 100 }, (_, i) => i)), text(Array.of.apply(null, [1, , 2])));
class Tagged extends Array {}
console.log(Tagged.of(1).map(v => v) instanceof Tagged, Tagged.of(1).slice() instanceof Tagged);
Object.defineProperty(Array, Symbol.species, { value: Tagged });
console.log([1].filter(v => v) instanceof Tagged, [1].concat() instanceof Tagged);
const cyclic = [1];
cyclic.push(cyclic, 2);
console.log(cyclic.join());
