// States chain through inlined calls, constructors, getters and setters.
let effects = 0;
function inner(x) { effects++; return x + 1; }
function middle(x) { return inner(x) * 2; }
function outer(x) { const kept = x - 1; return [kept, middle(x)]; }
optimize(outer, [1]);
ir(outer, FINAL, { CallScript: 0 });
effects = 0;
exits("Overflow", () => same(outer(2147483647), [2147483646, 4294967296]));
same(effects, 1, "the effects");

function Box(x) { this.tag = "box"; this.value = x + 1; return 7; }
function boxed(x) { const box = new Box(x); return [box.tag, box.value, box instanceof Box]; }
optimize(boxed, [1]);
ir(boxed, FINAL, { CallScript: 0, construct: 0 });
exits("NotInt32", () => same(boxed(0.5), ["box", 1.5, true]));

const target = new (class { stored = 0; set half(x) { this.stored = x >> 1; return "ignored"; } })();
function assigns(object, x) { return (object.half = x); }
optimize(assigns, [target, 8]);
ir(assigns, FINAL, { CallScript: 0 });
exits("NotInt32", () => same([assigns(target, "12"), target.stored], ["12", 6]));

// A call that invalidates the code and throws unwinds from the call, through the inlined frame's handler.
const mode = { name: "old" };
let action = () => {};
function protects() { try { action(); return mode.name; } catch (error) { return error + mode.name; } }
function callsProtected() { return protects() + "!"; }
action = new Function("");
for (let i = 0; i < 3; i++) (action = new Function("")), callsProtected();
optimize(callsProtected, []);
action = () => { mode.name = "new"; throw "caught "; };
same(callsProtected(), "caught new!");
same(isOptimized(callsProtected), false, "whether invalid code is in use");

// Dead registers are not kept.
function forgets(a, b) { const early = a * 3; effects = early; return b + 1; }
optimize(forgets, [1, 2]);
const lastState = graphOf(forgets, BUILT).split("\n").findLast((line) => line.includes("Before"));
same(lastState.split("=").length - 1, 1, `the live registers in ${lastState}`);
