// Each way in which a regular expression can stop being an unmodified one, and the edges of the direct paths.
function show(label, f) {
  let result;
  try { result = JSON.stringify(f()); } catch (error) { result = error.name; }
  console.log(label + ": " + result);
}
show("result", () => Object.entries(/(?<x>a)(b)?/d.exec("za")));
show("empty matches", () => ["a😀".replace(/(?:)/gu, "-"), "a😀".match(/(?:)/g).length, "😀b".split(/(?:)/u)]);
show("split", () => ["a1b2".split(/(\d)(x)?/), "a1b2".split(/(\d)/, 2), "ab".split(/$/), "".split(/x*/), "a,b".split(/,/y)]);
show("templates", () => "abc".replace(/(?<n>b)(x)?/, "[$1|$2|$3|$01|$10|$00|$<n>|$<m>|$<]"));
show("sticky", () => {
  const r = /a/y;
  r.lastIndex = 1;
  return ["baa".replace(r, "x"), r.lastIndex, "aaba".replace(/a/gy, "x"), "ba".search(r), r.lastIndex];
});
show("nested match", () => "a1 b2".replace(/(\w)(\d)/g, (_, x, n) => x.replace(/(.)/, "$1$1") + n));
show("recompiled by the replacer", () => {
  const r = /a/g;
  return "aab".replace(r, () => (r.compile("b", "g"), "x"));
});
show("legacy", () => {
  /(b)(x)?(c)/.test("abcd");
  /nothing/.test("other");
  return [RegExp.$1, RegExp.$2, RegExp.$4, RegExp.lastMatch, RegExp.lastParen, RegExp["$`"], RegExp["$'"], RegExp.input];
});
show("odd lastIndex", () => [-1, 1.5, "2", 2 ** 40, { valueOf: () => 3 }].map((lastIndex) => {
  const r = Object.assign(/a/g, { lastIndex });
  return [r.test("aaaa"), r.lastIndex];
}));
show("frozen", () => Object.freeze(/a/).test("a"));
show("frozen global", () => Object.freeze(/a/g).test("a"));
show("new prototype", () => {
  const r = Object.assign(/a/g, { extra: 7 });
  Object.setPrototypeOf(r, Object.create(RegExp.prototype));
  return [r.test("ba"), r.lastIndex, r.extra, Object.getOwnPropertyNames(r)];
});
show("literals are distinct", () => [0, 1].map(() => /a/g.exec("aa").index));
show("own exec", () => "abc".replace(Object.assign(/b/, { exec: () => ({ 0: "c", index: 2 }) }), "x"));
show("subclass", () => {
  let calls = 0;
  class Counting extends RegExp { exec(text) { calls++; return super.exec(text); } }
  return ["a,b".split(new Counting(",")), calls];
});
show("changed during conversion", () => {
  const r = /a/;
  return "abc".replace(r, { toString: () => ((r.exec = () => null), "x") });
});
show("source", () => ["/", "[/]", "\\/", "\n", "\\\n", ""].map((source) => new RegExp(source).source));
show("many patterns", () => Array.from({ length: 1200 }, (_, i) => i % 600).every((n) => new RegExp(`^${n}$`).test(n)));
show("prototype flag", () => {
  Object.defineProperty(RegExp.prototype, "global", { value: false });
  return "aa".match(/a/g);
});
show("prototype exec", () => {
  RegExp.prototype.exec = () => null;
  return [/a/.test("a"), "a".replace(/a/, "b"), "a".search(/a/)];
});
