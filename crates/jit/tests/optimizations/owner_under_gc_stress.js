// The loop needs only the address of the data, which is hoisted. Nothing but the accesses keeps the array alive.
const source = { make: null };
let sink;
function sumsWhileAllocating(rounds) {
  let sum = 0;
  const data = source.make();
  // No guard follows the first access, so no frame state in the loop holds the array.
  const first = data[15];
  scrub(40);
  for (let i = 0; i < 3000; i = (i + 1) | 0) {
    sink = { i };
    sum = (sum + data[15]) | 0;
    counts[0] = i;
  }
  return first + sum;
}
const counts = new Int32Array(1);
const maker = () => new Function("return new Int32Array(64).fill(7)");
// Overwrites what making the array left on the stack.
function scrub(depth) { return depth && [scrub(depth - 1), depth].length; }

optimize(sumsWhileAllocating, () => ((source.make = maker()), []));
ir(sumsWhileAllocating, FINAL, { "Load(Word": 1, "LoadElement(I32": true });
for (let round = 0; round < 5; round++) same(sumsWhileAllocating(), 7 * 3001, "the sum of the elements");
stayed(sumsWhileAllocating);
