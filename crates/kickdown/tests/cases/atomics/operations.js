const failure = (action) => { try { action(); } catch (error) { return error.name; } };

for (const Type of [Int8Array, Uint16Array, Int32Array, Uint32Array]) {
  const array = new Type(new SharedArrayBuffer(16));
  const results = [
    Atomics.store(array, 1, -2.9), Atomics.add(array, 1, 3), Atomics.sub(array, 1, 2), Atomics.and(array, 1, 6),
    Atomics.or(array, 1, 9), Atomics.xor(array, 1, 5), Atomics.exchange(array, 1, -1),
    Atomics.compareExchange(array, 1, 0, 7), Atomics.compareExchange(array, 1, -1, 8), Atomics.load(array, 1),
  ];
  console.log(Type.name, results.join(), array[0], array[2]);
}
const big = new BigUint64Array(1);
console.log(String(Atomics.sub(big, 0, 1n)), String(Atomics.load(big, 0)));

console.log(failure(() => Atomics.load(new Float64Array(1), 0)), failure(() => Atomics.load(big, 1)));
const shrinking = new ArrayBuffer(8, { maxByteLength: 8 });
console.log(failure(() => Atomics.store(new Int32Array(shrinking), 1, { valueOf: () => (shrinking.resize(4), 1) })));

const growable = new SharedArrayBuffer(4, { maxByteLength: 16 });
const tracking = new Int32Array(growable);
growable.grow(12);
console.log(tracking.length, Atomics.load(tracking, 2), failure(() => growable.grow(8)), failure(() => growable.grow(20)));
