// The bulk operations agree with element-by-element ones, for every pair of types and across block boundaries.
const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float16Array, Float32Array, Float64Array];
const samples = [0, -0, 1.5, 2.5, -1, 127, 128, 255.5, -129, 65536, 2 ** 31, -(2 ** 40) - 3, NaN, -NaN, Infinity, -Infinity];
const numbers = Array.from({ length: 70 }, (_, i) => samples[i * 7 % samples.length]);
const same = (a, b) => a.length === b.length && a.every((v, i) => Object.is(v, b[i]));
const oneByOne = (Type, values) => { const array = new Type(values.length); values.forEach((v, i) => array[i] = v); return array; };
const order = (a, b) => a !== a ? +(b === b) : b !== b ? -1 : a === b ? Object.is(b, -0) - Object.is(a, -0) : a < b ? -1 : 1;
for (const Type of types) {
  const array = new Type(numbers), plain = [...array];
  const searches = (a, v) => [a.indexOf(v, 3), a.lastIndexOf(v, -3), a.includes(v)];
  console.log(Type.name, same(array, oneByOne(Type, numbers)), types.every(To => same(new To(array), oneByOne(To, plain))),
    same(array.toSorted(), plain.toSorted(order)), [...samples, "1", 1n].every(v => same(searches(array, v), searches(plain, v))));
}
const bytes = Uint8Array.from({ length: 16 }, (_, i) => i + 1), words = new Uint16Array(bytes.buffer);
words.set(bytes.subarray(0, 8));
console.log(words.join(), bytes.copyWithin(1, 0, 5).fill(300, -2).join());
console.log(new BigInt64Array([3n, -1n, 2n ** 63n]).sort().join(), new BigUint64Array(new BigInt64Array([-1n])).indexOf(-1n));

const buffer = new ArrayBuffer(8, { maxByteLength: 16 }), tracking = new Uint8Array(buffer);
const shrink = { valueOf() { buffer.resize(2); return 1; } };
for (const use of [a => a.fill(5, shrink), a => a.slice(shrink), a => a.includes(undefined, shrink), a => a.copyWithin(shrink, 0), a => a.with(0, shrink)]) {
  buffer.resize(8);
  console.log(String(use(tracking)));
}
const view = new DataView(new ArrayBuffer(9), 1);
view.setFloat64(0, -1.5);
console.log(view.getUint16(0), view.getInt16(0, true), view.getFloat32(0));
view.buffer.transfer();
try { view.getInt8(0); } catch (error) { console.log(error.name); }
console.log(Uint8Array.fromBase64(" S2lj a2Q= ").toHex(), Uint8Array.fromHex("fbff").toBase64({ alphabet: "base64url", omitPadding: true }));
