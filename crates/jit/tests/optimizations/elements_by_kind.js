// Access, growth and the array methods compile inline for every elements kind.
const holey = (array) => (delete array[1], array);
const KINDS = {
  "packed int32": [() => Array.of(1, 2, 3), 4, "TaggedInt32"],
  "holey int32": [() => holey(Array.of(1, 2, 3)), 4, "TaggedInt32"],
  "packed double": [() => Array.of(1.5, 2.5, 3.5), 4.5, "Double"],
  "holey double": [() => holey(Array.of(1.5, 2.5, 3.5)), 4.5, "Double"],
  "packed any": [() => Array.of("a", "b", "c"), "d", "Tagged "],
  "holey any": [() => holey(Array.of("a", "b", "c")), "d", "Tagged "],
};
const BODIES = {
  load: "return a[2]",
  store: "a[2] = v; return a",
  append: "a[a.length] = v; a[a.length] = v; a[a.length] = v; return a",
  push: "return [a.push(v), a.push(v), a.push(v), a]",
  pop: "return [a.pop(), a]",
  shift: "return [a.shift(), a]",
  indexOf: "return [a.indexOf(a[2]), a.indexOf(v), a.indexOf(undefined)]",
  forOf: "let last; for (const item of a) last = item; return last",
};
for (const [kind, [make, value, memory]] of Object.entries(KINDS)) {
  for (const [name, body] of Object.entries(BODIES)) {
    const f = new Function("a", "v", body), expected = show(f(make(), value));
    optimize(f, () => [make(), value]);
    same(show(f(make(), value)), expected, `${name} on ${kind}`);
    stayed(f);
    ir(f, FINAL, { call_native: 0, _keyed: 0, iterator_: 0, CallScript: 0, "Element(": true });
    if (["store", "append", "push"].includes(name)) ir(f, FINAL, { [`StoreElement(${memory}`]: true });
  }
}

for (const Typed of [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array]) {
  const f = new Function("a", "v", "a[1] = v; return a[1]"), values = [-1.5, 300.5, 2 ** 32 - 1, NaN];
  const expected = values.map((value) => Typed.of(value)[0]);
  optimize(f, [new Typed(2), 1.5]);
  same(values.map((value) => f(new Typed(2), value)), expected, Typed.name);
  stayed(f);
  ir(f, FINAL, { CallRuntime: 0, StoreElement: 1 });
}

// A long array shifts in constant time, and stays writable.
function rotates(a) { a.push(a.shift()); }
const long = Array.from({ length: 100 }, (_, i) => ({ i }));
optimize(rotates, [long]);
for (let i = 13; i < 250; i++) rotates(long);
same([long.length, long[0].i, long[99].i], [100, 50, 49]);
