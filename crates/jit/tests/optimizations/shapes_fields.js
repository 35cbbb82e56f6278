// Widening a field invalidates code, and moves no object to another shape.
function Point(x) { this.x = x; }
const early = new Point(1);
function twice(p) { return p.x * 2; }
optimize(twice, [early]);
ir(twice, FINAL, { "Load(TaggedInt32": 1 });
const late = new Point(0.5);
same(isOptimized(twice), false, "whether the code outlived the representation");
optimize(twice, [early], [late]);
ir(twice, FINAL, { "Load(TaggedNumber": 1, HasShape: 0 });
same([twice(early), twice(late)], [2, 1]);

// A store that does not fit exits, and the interpreter widens the field.
function moves(p, x) { p.x = x; }
optimize(moves, [late, 1.5]);
exits("WrongType", () => moves(late, "left"));
same([late.x, twice(late), twice(early)], ["left", NaN, 2]);

// A method is a constant until it is overwritten or shadowed.
class Base { answer() { return 1; } }
class Derived extends Base {}
function asks(o) { return o.answer(); }
optimize(asks, [new Derived()]);
ir(asks, FINAL, { CheckShape: 1, Load: 0, CallScript: 0, "Return 1": 1 });
Base.prototype.unrelated = 0;
stayed(asks);
Derived.prototype.answer = () => 2;
same([isOptimized(asks), asks(new Derived())], [false, 2]);

// A check of a stable shape survives a call. Once an object has left the shape, it does not.
let action = new Function("o", "");
function around(o) { const before = o.stable; action(o); return before + o.stable; }
const sample = () => ((action = new Function("o", "")), [{ stable: 1 }]);
optimize(around, sample);
ir(around, FINAL, { CheckShape: 1 });
action = (o) => Object.defineProperty(o, "stable", { get: () => 10 });
same(around({ stable: 1 }), 11);
optimize(around, sample);
ir(around, FINAL, { CheckShape: 2 });
