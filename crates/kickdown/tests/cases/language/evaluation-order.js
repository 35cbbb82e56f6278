const failure = (action) => { try { action(); return "none"; } catch (error) { return error.name; } };

// A key is converted once, and not at all if the access must throw.
let conversions = 0;
const key = { toString: () => (conversions++, "n") };
const add = (object) => (object[key] += 1);
const counter = { n: 0 };
for (let i = 0; i < 100; i++) add(counter);
console.log(failure(() => add(null)), failure(() => undefined[key]++), counter.n, conversions);

// All of a class is strict code, even within a sloppy function.
const frozen = Object.freeze({ x: 1 });
console.log(
  failure(() => class extends (undeclared = Object) {}),
  failure(() => class { [(frozen.x = 2)]() {} }),
  failure(() => class { [delete frozen.x]() {} }),
  failure(() => (class {}, (frozen.x = 2))),
);
