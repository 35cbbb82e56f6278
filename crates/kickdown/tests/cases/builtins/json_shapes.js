// Objects that almost share a shape, and objects that change while they are written.
function show(label, f) {
  let result;
  try { result = JSON.stringify(f()); } catch (error) { result = error.name; }
  console.log(label + ": " + result);
}
show("representations", () => JSON.parse('[{"a":1},{"a":1.5},{"a":2},{"a":"x"},{"a":null},{"a":1}]'));
show("near keys", () => JSON.parse('[{"a":1,"ab":2},{"a":1,"abc":2},{"a":1,"a\\u0062":2},{"ab":1,"a":2},{"a":1},{}]'));
show("odd keys", () => JSON.parse('[{"b":1,"1":2,"b":3,"0":4,"__proto__":5},{"b":1,"1":2,"b":3,"0":4,"__proto__":5}]'));
show("stays writable", () => {
  const make = () => JSON.parse('{"p":1,"q":2}');
  const objects = [Object.freeze(make()), make(), make()];
  objects[1].p = 0.5;
  objects[1].r = 3;
  delete objects[2].p;
  return [...objects, make()];
});
show("table", () => {
  const text = JSON.stringify(Object.fromEntries(Array.from({ length: 300 }, (_, i) => ["k" + i, i])));
  return JSON.stringify(JSON.parse(text)) === text;
});
show("numbers", () => JSON.parse("[-0,-0.0,999999999,2147483648,0.1,0.30000000000000004,9007199254740993,1e400,1E-2]").map((n) => (Object.is(n, -0) ? "-0" : String(n))));
show("invalid", () => ["01", "1.", "-", "[1,]", '{"a":1,}', '"\t"', '"\\x"', '"a', "", "tru", "\ufeff1", "1 1", "[\u0131]"].filter((text) => {
  try { JSON.parse(text); return true; } catch (error) { return !(error instanceof SyntaxError); }
}));
show("escapes at each offset", () => ['"', "\\", "\0", "\x1f", "\ud800", "\udc00", "😀", "\x7f", "\xa2", "\u2222"].map((special) => {
  let total = 0;
  for (let offset = 0; offset < 36; offset++) {
    const text = "x".repeat(offset) + special + "y".repeat(35 - offset), quoted = JSON.stringify(text);
    total += JSON.parse(quoted) === text ? quoted.length : NaN;
  }
  return total;
}));
show("changed while written", () => {
  const object = { a: { toJSON() { delete object.b; object.c = 4; object.d = 5; return 1; } }, b: 2, c: 3 };
  return object;
});
show("toJSON added while written", () => {
  const parent = {}, child = () => Object.create(parent);
  return [child(), { get x() { parent.toJSON = () => "late"; return 1; } }, child()];
});
show("left out", () => [{ a: undefined, b() {}, c: Symbol(), [Symbol()]: 1 }, [undefined, , NaN, -0], Object(1), Object("s"), Object(false)]);
show("odd names", () => [{ 'a"b': 1, "Ж": 2, "é\n": 3 }, { 'a"b': 1, "Ж": 2, "é\n": 3 }]);
show("indented", () => JSON.stringify({ a: [], b: { c: undefined }, d: [1, { e: 2 }] }, null, "Ж"));
show("allowed keys", () => JSON.stringify({ 1: 1, a: 2, b: { a: 3 } }, ["b", 1, "a", "b"]));
show("deep cycle", () => {
  const chain = [[]];
  for (let i = 0; i < 50; i++) chain[i].push((chain[i + 1] = []));
  chain[50].push(chain[40]);
  return chain[0];
});
show("source text", () => JSON.parse('{"a":1.0,"b":[2e0,{"c":"\\u0041"}],"a":1.00}', (_, value, { source }) => source ?? value));
show("raw", () => [JSON.rawJSON("1e1000")]);
