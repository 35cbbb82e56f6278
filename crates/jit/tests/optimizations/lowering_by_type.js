// Typed lowering. The sites first see objects, so the builder emits generic operators and only types can remove them.
const odd = { valueOf: () => 1 };
const add = (a, b) => a + b, less = (a, b) => a < b, equal = (a, b) => a === b, number = (a) => +a, text = (a) => `${a}`;
const shift = (a, b) => a << b, and = (a, b) => a & b;
for (const operator of [add, less, equal, number, text, shift, and]) operator(odd, odd), operator("1", 1.5);

function addsNumbers(a, flag) { return add(a | 0, flag ? null : true); }
optimize(addsNumbers, [1, true], [1, false]);
ir(addsNumbers, BUILT, { "Generic(Binary(Add)": 1 });
ir(addsNumbers, FINAL, { Generic: 0, CallRuntime: 0 });
same([addsNumbers(2147483647, false), addsNumbers(5, true)], [2147483648, 5]);
stayed(addsNumbers);

// One input may be a string, so `+` stays generic.
function mayConcatenate(a, flag) { return add(a | 0, flag ? "s" : 1); }
optimize(mayConcatenate, [1, true], [1, false]);
ir(mayConcatenate, FINAL, { "CallRuntime(arithmetic": 1 });
same([mayConcatenate(1, true), mayConcatenate(1, false)], ["1s", 2]);

// Only inference can type a loop's phi.
function sumsInLoop(n) { let sum = 0; for (let i = 0; i < n; i++) sum = and(add(sum, i), 0xffff); return sum; }
optimize(sumsInLoop, [3]);
ir(sumsInLoop, BUILT, { Generic: 2 });
ir(sumsInLoop, FINAL, { CallRuntime: 0, Int32And: 1, Float64: 0, WithOverflow: 0 });
same(sumsInLoop(1000), 499500 & 0xffff);

function masksCount(a, b) { return shift(a | 0, b & 31); }
optimize(masksCount, [1, 2]);
ir(masksCount, FINAL, { Int32Shl: 1, Int32And: 0, CallRuntime: 0 });
same([masksCount(1, 33), masksCount(1, 31)], [2, -2147483648]);

// A narrower mask changes the count, so it stays.
function masksNarrowly(a, b) { return shift(a | 0, b & 15); }
optimize(masksNarrowly, [1, 2]);
ir(masksNarrowly, FINAL, { Int32And: 1 });
same(masksNarrowly(1, 17), 2);

function comparesUnsigned(a, b) { return less(a >>> 0, b >>> 0); }
optimize(comparesUnsigned, [1, 2]);
ir(comparesUnsigned, FINAL, { Uint32Compare: 1, CallRuntime: 0 });
same([comparesUnsigned(1, -1), comparesUnsigned(-1, 1)], [true, false]);

function comparesMixed(a, b) { return less(a | 0, b >>> 0); }
optimize(comparesMixed, [1, 2]);
ir(comparesMixed, FINAL, { Float64Compare: 1, Uint32Compare: 0 });
same([comparesMixed(-1, -1), comparesMixed(-1, 0)], [true, true]);

function neverEqual(a) { return equal(a | 0, "1"); }
optimize(neverEqual, [1]);
ir(neverEqual, FINAL, { StrictEqual: 0, SameBits: 0, "Return false": 1 });

function byPointer(a) { return equal(a, odd); }
optimize(byPointer, [odd], ["x"]);
ir(byPointer, FINAL, { StrictEqual: 0, SameBits: 1 });
same([byPointer(odd), byPointer({})], [true, false]);

// Equal strings may be different cells, and NaN is the same bits as itself.
function byValue(a, b) { return equal(a, b); }
optimize(byValue, [odd, 1]);
ir(byValue, FINAL, { StrictEqual: 1 });
same([byValue("ab", ["a", "b"].join("")), byValue(NaN, NaN), byValue(0, -0)], [true, false, true]);

function convertsPhi(flag) { return number(flag ? true : null) + 1; }
optimize(convertsPhi, [true], [false]);
ir(convertsPhi, FINAL, { CallRuntime: 0, OddballToNumber: 0 });
same([convertsPhi(true), convertsPhi(false)], [2, 1]);

function printsPhi(flag) { return text(flag ? true : null); }
optimize(printsPhi, [true], [false]);
ir(printsPhi, FINAL, { "CallRuntime(to_string": 0 });
same([printsPhi(true), printsPhi(false)], ["true", "null"]);

function testsPhi(flag) { const either = flag ? odd : undefined; return !either; }
optimize(testsPhi, [true], [false]);
ir(testsPhi, FINAL, { ToBoolean: 0 });
same([testsPhi(true), testsPhi(false)], [false, true]);

// Conversions with effects keep their order.
const order = [], noting = (name) => ({ valueOf: () => order.push(name) });
function convertsInOrder(a, b) { return less(number(b), a); }
optimize(convertsInOrder, [odd, odd]);
convertsInOrder(noting("a"), noting("b"));
same(order, ["b", "a"]);
stayed(convertsInOrder);
