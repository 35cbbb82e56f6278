// A store that the kind cannot hold exits, and the array changes kind.
function stores(a, v) { a[0] = v; return a; }
optimize(stores, () => [Array.of(1, 2), 3]);
exits("NotInt32", () => same(stores(Array.of(1, 2), 0.5), [0.5, 2]));

// Literals share their elements until one is written.
function literal() { return [1, 2, 3]; }
optimize(literal, []);
ir(literal, FINAL, { Allocate: 1, CallRuntime: 0 });
function writes(a) { a[0] = 9; return a; }
optimize(writes, () => [literal()]);
same([writes(literal()), literal()], [[9, 2, 3], [1, 2, 3]]);
stayed(writes);

function builds(x) { return [x, , x + 0.5]; }
optimize(builds, [1]);
ir(builds, FINAL, { Allocate: 2, CallRuntime: 0 });
same(builds(2), [2, , 2.5]);

function pushes(a) { "use strict"; try { return a.push(1); } catch (error) { return error.name; } }
optimize(pushes, () => [Array.of(1)]);
same(pushes(Object.freeze(Array.of(1))), "TypeError");

// An arguments object has dense elements too, but its length is a property.
function pushesOn(a) { return Array.prototype.pop.call(a); }
optimize(pushesOn, () => [Array.of("a", "b")]);
const args = (function () { return arguments; })("a", "b");
same([pushesOn(args), args.length], ["b", 1]);

// Sparse elements are never inline.
const sparse = [];
sparse[1e6] = 1;
function readsSparse(a, i) { return a[i]; }
optimize(readsSparse, [sparse, 1e6]);
ir(readsSparse, FINAL, { get_keyed: 1, LoadElement: 0 });

// A hole is undefined only while no prototype has elements.
function readsHole(a) { return a[1]; }
optimize(readsHole, [[0, , 2]]);
ir(readsHole, FINAL, { CallRuntime: 0 });
same(readsHole([0, , 2]), undefined);
Array.prototype[1] = "inherited";
same([isOptimized(readsHole), readsHole([0, , 2])], [false, "inherited"]);
delete Array.prototype[1];
