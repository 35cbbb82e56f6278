// A map against a list that only ever marks deletions, with iterators that outlive growth, shrinking and clearing.
let seed = 7;
const random = n => (seed = Math.imul(seed, 1103515245) + 12345 >>> 0, (seed >>> 8) % n);
const objects = Array.from({ length: 300 }, () => ({}));
const keyOf = n => [n, n + 0.5, "key number " + n, BigInt(n) << 64n, objects[n]][n % 5];
const map = new Map(), model = [];
let cursors = [], mismatches = 0, steps = 0;
for (let round = 0; round < 6000; round++) {
  const key = keyOf(random(300)), entry = model.find(e => e.live && e.key === key);
  if (map.get(key) !== entry?.value) mismatches++;
  if (round % 2500 === 2499) map.clear(), model.forEach(e => e.live = false);
  else if (round % 1200 > 500) { for (const e of [entry, model.find(e => e.live)]) if (e) map.delete(e.key), e.live = false; }
  else map.set(key, round), entry ? entry.value = round : model.push({ key, value: round, live: true });
  if (round % 100 === 0) cursors.push({ iterator: map.keys(), position: 0, pace: 1 + random(400) });
  cursors = cursors.filter(cursor => {
    if (round % cursor.pace) return true;
    while (model[cursor.position]?.live === false) cursor.position++;
    const { value, done } = cursor.iterator.next();
    steps++;
    if (value !== model[cursor.position++]?.key) mismatches++;
    return !done;
  });
}
console.log(mismatches, steps, map.size === model.filter(e => e.live).length);

for (const padding of [0, 20]) {
  const set = new Set(Array.from({ length: padding }, (_, i) => "p" + i));
  for (const key of [-0, 0, NaN, 0 / 0, 1, new Float64Array([1])[0], "1", 1n, "Āa".slice(1), "a"]) set.add(key);
  console.log([...set].slice(padding).map(key => Object.is(key, -0) ? "-0" : typeof key + key).join());
}
console.log([...new Set([1, 2, 3]).symmetricDifference(new Set([3, 4]))].join(), Map.groupBy([1, 2, 3], n => n % 2).get(1).join());

// Each key is reachable only through the previous key's value, while other keys die.
const weak = new WeakMap(), first = { n: 0 };
for (let n = 1, key = first; n <= 300; n++) weak.set(key, key = { n }).set({}, new Array(20000).fill(n));
let total = 0;
for (let key = first; key; key = weak.get(key)) total += key.n;
console.log(total, new WeakRef(first).deref() === first);
