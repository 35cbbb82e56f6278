// Optimized and inlined frames appear in a stack trace as interpreted ones do.
function leaf(fails) { return fails ? new Error("here").stack : ""; }
function branch(fails) { return leaf(fails); }
function trunk(fails) { return branch(fails); }
const frames = () => trunk(true).split("\n").slice(0, 4);
const interpreted = frames();
optimize(trunk, [true], [false]);
ir(trunk, FINAL, { CallScript: 0 });
same(frames(), interpreted);
same(interpreted.map((line) => line.trim().split(" ")[1]), ["here", "leaf", "branch", "trunk"]);
stayed(trunk);
