// A loop in a function that is called once is entered in mid-run, with the loops around it.
function nested() { let sum = 0; for (let i = 0; i < 300; i++) for (let j = 0; j < 3000; j++) sum += i ^ j; return sum; }
const loops = statistic("loops");
same(nested(), 1352063152);
same(statistic("loops") > loops, true, "whether a loop was compiled");

// A guess that keeps failing is given up: the compilations end, and so do the exits.
function unpredictable(o, key, v) { return o[key] + v; }
const inputs = [[[1], 0, 1], [[0.5], 0, 1], [{ a: "s" }, "a", 1], [new Uint8Array(1), 5, 1], ["text", 1, 2n], [[1], -1, null]];
for (let round = 0; round < 60; round++) {
  const args = inputs[Math.floor(round / 4) % inputs.length];
  for (let i = 0; i < 3; i++) unpredictable(...args);
  optimizeNextCall(unpredictable);
}
const exitCount = statistic("exits");
for (const args of inputs) unpredictable(...args);
same(statistic("exits"), exitCount, "the exits");
stayed(unpredictable);

// Entering and leaving a loop again and again takes no stack.
function alternates(n) { let x = 0; for (let i = 0; i < n; i++) x = i % 50000 === 49999 ? [{ [i]: x }][0][i] + "".length : x + 1; return x; }
same(alternates(1e6), 999980);

// Handlers that have run are compiled. Others are left to an exit.
function thrower(fails) { if (fails) throw "thrown"; return "returned"; }
function catches(fails) { try { return thrower(fails); } catch (error) { return error; } }
optimize(catches, [true], [false]);
ir(catches, FINAL, { "CallRuntime(catch": 1 });
same(catches(true), "thrown");
stayed(catches);
function neverCaught(fails) { try { return thrower(fails); } catch (error) { return error; } }
optimize(neverCaught, [false]);
ir(neverCaught, FINAL, { "CallRuntime(catch": 0 });
exits("exits", () => same(neverCaught(true), "thrown"));
