// A guard exits before its operation, and a call after it, so each conversion happens exactly once.
let calls = 0;
const counted = (result, sideEffect = () => {}) => ({ valueOf: () => (calls++, sideEffect(), result) });

function guarded(a, b) { return a * 2 + b; }
optimize(guarded, [1, 2]);
ir(guarded, BUILT, { Before: true, After: 0, Generic: 0 });
exits("NotInt32", () => same(guarded(counted(4), 1), 9));
same(calls, 1, "the calls before a failed guard");

// The first operand has been converted when the guard on the second fails.
function convertsFirst(a, b) { return a * 2 + (b | 0); }
optimize(convertsFirst, [counted(1), 2]);
ir(convertsFirst, BUILT, { "Generic(Binary(Mul)": 1, After: 1 });
calls = 0;
exits("NotInt32", () => same(convertsFirst(counted(4), "3"), 11));
same(calls, 1, "the calls behind a failed guard");

// The conversion itself invalidates the code, which resumes behind it with the result.
const settings = { scale: 10 };
function invalidated(a) { return a * 2 + settings.scale; }
optimize(invalidated, [counted(1)]);
ir(invalidated, FINAL, { Load: 0 });
calls = 0;
exits("Invalidated", () => same(invalidated(counted(4, () => (settings.scale = 100))), 108));
same(calls, 1, "the calls that invalidated");

// The same in a comparison, whose result chooses the way on.
const limits = { low: "low", high: "high" };
function branches(a) { return a < 5 ? limits.low : limits.high; }
optimize(branches, [counted(1)], [counted(9)]);
calls = 0;
exits("Invalidated", () => same(branches(counted(1, () => (limits.low = "small"))), "small"));
same(calls, 1, "the calls in a comparison");

// With no failure and no broken assumption, nothing exits.
function calm(a, b) { return a * 2 + (b | 0); }
optimize(calm, [counted(1), 2]);
const before = statistic("exits");
same(calm(counted(20), 2), 42);
same(statistic("exits"), before, "the exits");
stayed(calm);
