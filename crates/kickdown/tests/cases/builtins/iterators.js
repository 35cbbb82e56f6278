// Loops step built-in iterators without result objects, which must change nothing that a script can see.
const log = [];
const source = (name, count) => ({
  __proto__: Iterator.prototype,
  next: () => ({ get done() { return count-- <= 0; }, get value() { log.push(name + count); return count; } }),
  return() { log.push("close " + name); return {}; },
});
const show = (...values) => console.log(values.join(" "), "|", log.splice(0).join());

function* delegating() { return yield* source("d", 2); }
show([...delegating()]);
const [head] = delegating();
show(head);
show(source("a", 6).drop(1).filter(n => n % 2).take(2).map((n, i) => n * 10 + i).toArray());
for (const value of source("outer", 2).flatMap(() => source("inner", 2))) { show(value); break; }
show();
try { source("t", 2).map(() => { throw "thrown"; }).next(); } catch (error) { show(error); }

const running = (function* () { for (const _ of running); })();
try { running.next(); } catch (error) { show(error.name, running.next().done); }

const prototype = Object.getPrototypeOf(new Set().values()), next = prototype.next;
prototype.next = function () { log.push("patched"); return next.call(this); };
show([...new Set([1])]);
try { [...{ [Symbol.iterator]: () => ({ next }) }]; } catch (error) { show(error.name); }
