// One load serves several shapes only where the place and the representation allow. Each test has its own keys, so
// that its shapes are its own.
function sameRepresentation(o) { return o.a; }
optimize(sameRepresentation, [{ a: 1, b: 0 }], [{ a: 2, c: 0 }]);
ir(sameRepresentation, FINAL, { CheckShape: 1, HasShape: 0, "Load(TaggedInt32": 1 });
same([sameRepresentation({ a: 3, b: 0 }), sameRepresentation({ a: 4, c: 0 })], [3, 4]);
stayed(sameRepresentation);

// An int32 and a double at one offset: one load, of a number in either encoding.
function intAndDouble(o) { return o.n + 0.25; }
optimize(intAndDouble, [{ d: 0, n: 1 }], [{ e: 0, n: 1.5 }]);
ir(intAndDouble, FINAL, { CheckShape: 1, HasShape: 0, "Load(TaggedNumber": 1, "Load(": 1 });
same([intAndDouble({ d: 0, n: -7 }), intAndDouble({ e: 0, n: 2.5 }), intAndDouble({ e: 0, n: 3 })], [-6.75, 2.75, 3.25]);
stayed(intAndDouble);

// A double and a reference at one offset: it dispatches.
function doubleAndReference(o) { return o.v; }
optimize(doubleAndReference, [{ f: 0, v: 1.5 }], [{ g: 0, v: "text" }]);
ir(doubleAndReference, FINAL, { HasShape: 1, CheckShape: 1, "Load(TaggedDouble": 1, "Load(Tagged ": 1 });
same([doubleAndReference({ f: 0, v: -0 }), doubleAndReference({ g: 0, v: "x" })], [-0, "x"]);
stayed(doubleAndReference);

function differentOffsets(o) { return o.w; }
optimize(differentOffsets, [{ w: 1, h: 0 }], [{ i: 0, w: 2 }]);
ir(differentOffsets, FINAL, { HasShape: 1, "Load(TaggedInt32 +16": 1, "Load(TaggedInt32 +24": 1 });
same([differentOffsets({ w: 5, h: 6 }), differentOffsets({ i: 7, w: 8 })], [5, 8]);
exits("WrongShape", () => same(differentOffsets({ w: 9 }), 9));

// The same offset, in the object and in its out-of-line slots.
const outOfLine = () => Object.assign([], { z: 2 });
function differentPlaces(o) { return o.z; }
optimize(differentPlaces, [{ z: 1 }], [outOfLine()]);
ir(differentPlaces, FINAL, { HasShape: 1, "Load(TaggedInt32 +16": 2 });
same([differentPlaces({ z: 3 }), differentPlaces(outOfLine())], [3, 2]);
