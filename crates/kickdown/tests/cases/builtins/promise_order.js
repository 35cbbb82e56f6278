// The shortcuts for plain promises take as many turns of the queue as the specification's steps do.
let turn = 0;
const log = [], note = label => value => log.push(`${turn}:${label}=${value}`);
(function tick() { if (++turn < 20) Promise.resolve().then(tick); else console.log(log.join("\n")); })();

const shared = Promise.withResolvers();
for (const label of "abc") shared.promise.then(note(label));
shared.resolve(1);
new Promise(resolve => resolve(Promise.resolve(2))).then(note("adopted"));
Promise.resolve({ then: resolve => (resolve(3), resolve(4)) }).then(note("thenable"));
(async () => await 5)().then(note("await"));
(async () => Promise.resolve(6))().then(note("return"));
Promise.reject(7).finally(() => 0).catch(note("finally"));
Promise.all([8, Promise.resolve(9)]).then(note("all"));
Promise.any([Promise.reject(10)]).catch(error => note("any")(error.errors));
Promise.allSettled([Promise.reject(11)]).then(([{ status }]) => note("settled")(status));
Array.fromAsync([12, Promise.resolve(13)], n => n + 1).then(note("fromAsync"));

const generator = (async function* () { try { yield await 14; } finally { yield 15; } })();
for (const request of [generator.next(), generator.return(16), generator.next(), generator.next(17), generator.return(18)]) {
  request.then(({ value, done }) => note("generator")([value, done]));
}
(async () => {
  await using stack = new AsyncDisposableStack();
  stack.defer(() => { throw 19; });
  stack.adopt(20, value => { throw value; });
})().catch(error => log.unshift(`${error.name} ${error.error} ${error.suppressed}`));

class Counted extends Promise { constructor(executor) { super(executor); note("subclass")(""); } }
const own = Object.assign(Promise.resolve(21), { constructor: Counted });
new Promise(resolve => resolve(own)).then(note("own constructor"));
