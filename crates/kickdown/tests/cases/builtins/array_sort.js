// Sorting is stable at every size, linear on ordered input, and loses nothing to a comparator that misbehaves.
let seed = 1;
const random = n => (seed = Math.imul(seed, 1103515245) + 12345 >>> 1) % n;
for (const length of [2, 23, 24, 25, 49, 100, 1000]) {
  const sorted = Array.from({ length }, (_, id) => ({ key: random(7), id })).sort((a, b) => a.key - b.key);
  const isStable = sorted.every((b, i, all, a = all[i - 1]) => !a || a.key < b.key || a.key === b.key && a.id < b.id);
  console.log(length, isStable, new Set(sorted.sort(() => random(3) - 1)).size);
}
for (const sign of [1, -1]) {
  let comparisons = 0;
  Array.from({ length: 500 }, (_, i) => i * sign).sort((a, b) => (comparisons++, a - b));
  console.log(comparisons);
}
const emptied = Array.from({ length: 60 }, (_, i) => ({ n: i * 7 % 60 }));
emptied.sort((a, b) => (emptied.length = 0, [a, b].join(), a.n - b.n));
console.log(emptied.length, emptied.every((item, i) => item.n === i));
const untouched = [3, 2, 1];
try { untouched.sort(() => { throw 0; }); } catch { console.log(untouched.join()); }
console.log([10, 9, -1, undefined, , "é", "Ā", 1.5, null].sort().map(String).join());
