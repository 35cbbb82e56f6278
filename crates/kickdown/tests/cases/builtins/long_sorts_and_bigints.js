// Work that is done in steps, so that it can be interrupted.
let seed = 1;
const random = () => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8;
const digest = (items) => items.reduce((hash, item) => (Math.imul(hash, 31) + item) | 0, 0);

for (const Type of [Uint8Array, Int32Array, Float64Array]) {
  for (const make of [() => random() - 8e6, () => random() % 3, () => 7, (_, index) => -index]) {
    console.log(Type.name, digest(new Type(150000).map(make).sort()));
  }
}

const records = Array.from({ length: 12000 }, (_, id) => ({ id, key: `${random() % 500}`, toString() { return this.key; } }));
console.log(digest(records.sort().map((record) => record.id)));

for (const value of [10n ** 70000n, 1n - 10n ** 70000n, -(3n ** 150000n)]) {
  for (const text of [`${value}`, value.toString(7), value.toString(36)]) {
    console.log(text.length, text.slice(0, 5), digest(new Uint8Array(text.length).map((_, index) => text.charCodeAt(index))));
  }
}
