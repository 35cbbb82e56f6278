// Listing keys through a shape's cache sees changes made on the way, and proxies keep their target's invariants.
const changing = { get a() { delete this.b; Object.defineProperty(this, "c", { enumerable: false }); return 1; }, b: 2, c: 3, d: 4 };
console.log(Object.entries(changing).join(" "), Object.keys({ b: 0, 2: 0, a: 0, 1: 0, [Symbol()]: 0 }).join());
const source = { a: 1, b: 2, c: 3 };
console.log(Object.values(Object.assign({ set a(v) { source.c = 4; delete source.b; } }, source)).join(), Math.exp(1) === Math.E);
const keys = Object.keys({ x: 1, y: 2 });
keys.reverse();
console.log(Object.keys({ x: 1, y: 2 }).join(), Object.values(Object.assign({ set x(v) {} }, "ab", { x: 1 })).join());
console.log([null, [], new Date(), /x/, new Map(), new Proxy([], {}), new Error(), Object(1)].map(v => Object.prototype.toString.call(v)).join(""));

const bound = function named(a, b, c) { return [new.target?.name, a, b].join(); }.bind(null, 1);
console.log(bound.name, bound.length, bound(2), String(Function("a", "b", "return a")));
class Custom extends Error { constructor() { super("text", { cause: 1 }); } }
console.log(String(new Custom()), new Custom().cause, new Custom().stack.includes("Custom ("));

const traps = [], spy = new Proxy({}, { get: (_, name) => void traps.push(name) });
const spied = new Proxy({ a: 1 }, spy);
Object.freeze(Object.assign(spied, { ...spied }));
console.log(traps.join());
const frozen = Object.freeze({ a: 1 });
const lies = { get: p => p.a, has: p => "a" in p, ownKeys: Object.keys, getOwnPropertyDescriptor: p => Object.hasOwn(p, "a"), isExtensible: Object.isExtensible };
for (const [trap, use] of Object.entries(lies)) {
  try { use(new Proxy(frozen, { [trap]: () => trap === "has" ? false : [] })); } catch (error) { console.log(trap, error.name); }
}
console.log([0.49999999999999994, -0.5, 2.5, -2.5, 2 ** 52 + 1].map(x => 1 / Math.round(x)).join(), 1 / Math.min(0, -0), Math.hypot(NaN, -Infinity));
