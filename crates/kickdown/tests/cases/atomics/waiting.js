const cells = new Int32Array(new SharedArrayBuffer(8));
console.log(Atomics.wait(cells, 0, 1), Atomics.wait(cells, 0, 0, 1));
console.log(Atomics.waitAsync(cells, 0, 1).value, Atomics.waitAsync(cells, 0, 0, 0).value);

const watch = (name, index, timeout) => Atomics.waitAsync(cells, index, 0, timeout).value.then((how) => console.log(name, how));
watch("first", 0);
watch("elsewhere", 1, 5);
watch("second", 0, 1e6);
watch("never", 0);
// Another view of the same address wakes them, oldest first.
console.log(Atomics.notify(new BigInt64Array(cells.buffer), 0, 2), Atomics.notify(new Int32Array(2), 0));
