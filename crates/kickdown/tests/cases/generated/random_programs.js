// Generates functions from a seed, warms each up on calm inputs, then feeds it wild ones, and prints a hash of all
// that it returned, threw and changed. Define FIRST and COUNT to try other seeds, and VERBOSE to see a program.
const first = globalThis.FIRST ?? 1, count = globalThis.COUNT ?? 60;

let state = 0;
const random = (n) => ((state = (Math.imul(state, 1664525) + 1013904223) | 0) >>> 8) % n;
const pick = (list) => list[random(list.length)];
const oneOf = (...makers) => pick(makers)();

const NUMBERS = ["0", "1", "2", "3", "-1", "7", "31", "255", "0.5", "-0", "1e9", "2147483647", "-2147483648", "4294967295"];
const ARITHMETIC = ["+", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>"];
const COMPARISONS = ["<", "<=", ">", ">=", "==", "!=", "===", "!=="];
const variable = () => pick(["a", "b", "x", "y", "z", "captured", "shared"]);
const object = () => pick(["o", "p", "made"]);
const field = () => pick(["f", "g", "h", "accessor"]);
const array = () => pick(["list", "other", "typed", "local"]);
const growable = () => pick(["list", "other", "local"]);
const index = (depth) => oneOf(() => "i", () => String(random(5)), () => `(${value(depth)} & 7)`, () => "(i - 1)", () => `${growable()}.length & 15`);

function value(depth) {
  if (depth-- <= 0) return oneOf(variable, variable, () => `(${pick(NUMBERS)})`, () => "i");
  const v = () => value(depth - random(2)), binary = () => `(${v()} ${pick(ARITHMETIC)} ${v()})`;
  return oneOf(
    binary, binary, binary, binary, binary,
    () => `(${v()} ${pick(COMPARISONS)} ${v()})`,
    () => `(${pick(["-", "+", "~", "!"])} ${v()})`,
    () => `(${test(depth)} ? ${v()} : ${v()})`,
    () => `(${v()} ${pick(["&&", "||", "??"])} ${v()})`,
    () => `${object()}.${field()}`,
    () => `${array()}[${index(depth)}]`,
    () => `${array()}[${index(depth)}]`,
    () => `${array()}.length`,
    () => `${growable()}.${pick(["pop()", "shift()", `indexOf(${v()})`])}`,
    () => `Math.${pick(["abs", "floor", "ceil", "round", "trunc", "sqrt", "fround", "clz32"])}(${v()})`,
    () => `Math.${pick(["min", "max", "imul"])}(${v()}, ${v()})`,
    () => `${pick(["helper", "variadic", "forwards", "rest", "closure", "object().method"]).replace("object()", object())}(${v()}, ${v()})`,
    () => `helper.call(${object()}, ${v()})`,
    () => `new ${pick(["Base", "Derived", "Old"])}(${v()}).${field()}`,
    () => `({ f: ${v()}, g: ${v()} }).${pick(["f", "g", "h"])}`,
    () => `[${v()}, ${v()}][${index(0)}]`,
    () => `text.${pick(["charCodeAt", "charAt"])}(${index(depth)})`,
    () => `(${variable()}${pick(["++", "--"])})`,
    () => `(${variable()} ${pick(["=", "+=", "|=", "*="])} ${v()})`,
  );
}

const test = (depth) => oneOf(
  () => `${value(depth)} ${pick(COMPARISONS)} ${value(depth)}`,
  () => `${value(depth)} ${pick(COMPARISONS)} ${value(0)}`,
  () => value(depth),
  () => `typeof ${variable()} === "${pick(["number", "string", "object"])}"`,
  () => `${object()} instanceof ${pick(["Base", "Derived", "Old"])}`,
  () => `"${field()}" in ${object()}`,
);

let labels = 0;
function statement(depth, inLoop) {
  const v = () => `tame(${value(2)})`.slice(random(2) ? 4 : 0);
  const assign = () => `${variable()} = tame(${value(3)});`;
  const simple = [
    assign, assign, assign,
    () => `${object()}.${field()} = tame(${v()});`,
    () => `${array()}[${index(1)}] ${pick(["=", "=", "-="])} tame(${v()});`,
    () => `if (${growable()}.length < 40) ${growable()}.push(tame(${v()}));`,
    () => `made = ${oneOf(() => `{ f: ${v()}, g: x }`, () => `new Derived(${v()})`, () => "o")};`,
    () => `local = ${oneOf(() => "[1, 2, 3]", () => `[${v()}, y]`, () => "new Array(3)", () => "[...rest(a, b, true)]")};`,
    () => `[x, y] = [y, tame(${v()})];`,
    () => `if (${test(1)}) ${inLoop ? pick(["break;", "continue;"]) : pick([`return ${v()};`, `throw ${v()};`])}`,
  ];
  if (depth-- <= 0) return oneOf(...simple);
  const block = (loops = inLoop) => `{ ${Array.from({ length: 1 + random(3) }, () => statement(depth, loops)).join("\n")} }`;
  return oneOf(
    ...simple,
    () => `if (${test(2)}) ${block()} else ${block()}`,
    () => `for (let i = 0; i < ${1 + random(6)}; i++) ${block(true)}`,
    () => `for (let i = 0; i < Math.min(${array()}.length, 6); i++) ${block(true)}`,
    () => ((n) => `{ let n${n} = 0; for (const item of ${array()}) { if (n${n}++ > 5) break; z = item; ${block(true)} } }`)(labels++),
    () => `for (const key in ${object()}) { z = o[key]; if (p.hasOwnProperty(key)) y++; }`,
    () => `try ${block()} catch (error) { z = error instanceof Error ? 1 : error; } finally { x = tame(${value(1)}); }`,
    () => `switch (${value(1)}) { case 0: ${assign()} case 1: ${assign()} break; case 2: case 3: case 4: ${assign()} default: ${assign()} }`,
  );
}

const program = () => `
  ${pick(['"use strict";', ""])}
  let shared = 1;
  const tame = (v) => (typeof v === "string" && v.length > 40 ? v.length : v);
  function helper(m, n) { return m ${pick(ARITHMETIC)} (n ?? 2); }
  function variadic() { return arguments.length + arguments[0] ${pick(ARITHMETIC)} arguments[${random(3)}]; }
  function forwards() { return helper.apply(this, arguments); }
  const rest = (...all) => (all[2] === true ? all : helper(...all));
  class Base {
    constructor(v) { this.f = v; this.g = 2; }
    get accessor() { return this.g; }
    set accessor(v) { this.g = v; }
    method(m) { return this.f ${pick(ARITHMETIC)} m; }
  }
  class Derived extends Base { h = 0.5; method(m, n) { return super.method(n) ${pick(ARITHMETIC)} m; } }
  function Old(v) { this.g = v; this.f = 1; }
  Old.prototype.method = helper;
  return [Base, Derived, Old, function subject(a, b, o, p, list, other, typed, text) {
    let x = 1, y = a, z = 0, i = 0, captured = b, made = p, local = [a, b];
    const closure = (m, n) => (captured = tame(m ${pick(ARITHMETIC)} n));
    ${Array.from({ length: 2 + random(4) }, () => statement(2, false)).join("\n")}
    return [x, y, z, captured, shared, made.f, local];
  }];`;

let hash = 0, conversions = 0;
function mix(item, depth = 0) {
  if (typeof item === "object" && item !== null) {
    if (depth < 3) for (const key of Object.keys(item)) mix(key), mix(item[key], depth + 1);
    return;
  }
  const text = typeof item === "function" ? "function" : typeof item + (Object.is(item, -0) ? "-0" : String(item));
  if (globalThis.VERBOSE) console.log(text);
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
}

const CALM = [[0, 1, 2, 3, 5], [1, 2, 0.5, 2.25], [-3, 100000, 7, 2147483647]];
const WILD = [NaN, -0, 1e21, -2147483648, 4294967296, 0.1, "3", "", "text", null, undefined, true, { valueOf: () => (conversions++, 4) }];
for (let seed = first; seed < first + count; seed++) {
  state = Math.imul(seed, 0x9e3779b1);
  hash = conversions = 0;
  const source = program(), [Base, Derived, Old, subject] = new Function(source)();
  if (globalThis.VERBOSE) console.log(source);
  const calm = pick(CALM), classes = [Base, Derived, Old].slice(random(3)), typedKinds = [Int32Array, Uint8Array, Float64Array, Uint32Array, Uint8ClampedArray, Float32Array];
  const usualTyped = pick(typedKinds);
  for (let round = 0; round < 700; round++) {
    const isWild = () => round > 400 && random(round > 600 ? 4 : 60) === 0;
    const input = () => pick(isWild() ? WILD : calm);
    const instance = () => (isWild() ? pick([{ h: input(), f: input() }, Object.freeze(new Base(1)), "text"]) : new (pick(classes))(input()));
    const list = () => (isWild() ? pick([[], [input(), , input()], Object.freeze([1, 2]), new Array(4)]) : Array.of(input(), input(), input(), input()));
    const args = [input(), input(), instance(), instance(), list(), list(), (isWild() ? pick(typedKinds) : usualTyped).of(1, 2, 3, 4, 5, 6), isWild() ? "\u0100b" : "abcdefgh"];
    if (round === 650 && random(2)) Base.prototype.method = function (m) { return m; };
    try { mix(subject(...args)); } catch (error) { mix(error instanceof Error ? error.name : error); }
    mix(args.slice(2, 7));
  }
  console.log(seed, hash, conversions);
}
