console.log(Math.exp(1) === Math.E);

// An array that shrinks during a search shows its prototype's elements.
const array = Object.setPrototypeOf([1, 2, 3], ["a", "b"]);
console.log(array.indexOf("b", { valueOf: () => (array.length = 0) }));

// A shared buffer only grows, so a view with its own length keeps it.
const growable = new SharedArrayBuffer(2, { maxByteLength: 4 });
const fixed = new Int8Array(growable, 0, 2);
console.log(Reflect.preventExtensions(fixed), Reflect.preventExtensions(new Int8Array(growable)));
fixed.set([5, -1]);
console.log(fixed.sort().join());
