// Constant typed arrays and context slots become raw accesses and constants, for as long as they are constant.
const makeReader = () => {
  const table = new Int32Array([5, 6, 7, 8]);
  let scale = 3;
  return [function reads(i) { return table[i & 3] * scale; }, (next) => (scale = next)];
};
const [reads, setScale] = makeReader();
optimize(reads, [1]);
ir(reads, FINAL, { "LoadElement(I32": 1, "Load(": 0, CheckBounds: 0 });
same(reads(6), 21);
setScale(10);
same(isOptimized(reads), false, "whether the code outlived its constant");
same(reads(6), 70);
optimize(reads, [1]);
ir(reads, FINAL, { "Load(Tagged": 1 });
setScale(2);
same(reads(6), 14);
stayed(reads);

// A second closure has another context.
const [second] = makeReader();
same(isOptimized(reads), false, "whether the code outlived being the only closure's");
optimize(reads, [1]);
same([reads(0), second(0)], [10, 15]);

// A view of a resizable buffer has no fixed length.
const buffer = new ArrayBuffer(16, { maxByteLength: 16 }), view = new Int32Array(buffer).fill(9);
function readsResizable(i) { return view[i & 3]; }
optimize(readsResizable, [3]);
ir(readsResizable, FINAL, { LoadElement: 0 });
buffer.resize(4);
same([readsResizable(0), readsResizable(3)], [9, undefined]);

const doomed = new Uint8Array(4).fill(1);
function readsDoomed(i) { return doomed[i & 3]; }
optimize(readsDoomed, [1]);
doomed.buffer.transfer();
same(readsDoomed(1), undefined);
