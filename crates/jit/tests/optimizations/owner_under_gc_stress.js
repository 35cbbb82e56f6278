// The loop needs only the address of the data, which is hoisted, and it has no guard whose state would hold the
// array. So only the accesses keep the array alive. The harness also runs this without them doing so, when it must fail.
const source = { array: null, sink: null }, counts = new Int32Array(1);
function sumsWhileAllocating() {
  const data = source.array;
  source.array = null;
  // Enough variables to overwrite every register that has held the array.
  let sum = 0, a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, j = 9, k = 10;
  for (let i = 0; i < 3000; i++) {
    source.sink = { i };
    sum = (sum + data[15]) | 0;
    a ^= i, b ^= a, c ^= b, d ^= c, e ^= d, f ^= e, g ^= f, h ^= g, j ^= h, k ^= j;
    counts[0] = k;
  }
  return sum;
}

// The collector reads the stack conservatively, so this overwrites what making the array left there.
const scrub = (depth) => [depth].map((left) => left && scrub(left - 1));
function prepare() {
  source.array = new Int32Array(64).fill(7);
  return [];
}

optimize(sumsWhileAllocating, prepare);
ir(sumsWhileAllocating, FINAL, { "Load(Word": 1, "LoadElement(I32": 1 });
for (let round = 0; round < 5; round++) {
  prepare();
  scrub(8);
  same(sumsWhileAllocating(), 7 * 3000, "the sum of the elements");
}
stayed(sumsWhileAllocating);
