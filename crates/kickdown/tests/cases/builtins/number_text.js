// Rounding ties, other radixes, and integers too long for a machine word.
function show(label, f) {
  let result;
  try { result = JSON.stringify(f()); } catch (error) { result = error.name; }
  console.log(label + ": " + result);
}
show("ties", () => [(2.5).toPrecision(1), (1.25).toExponential(1), (1.45).toPrecision(2), (-0.5).toFixed(0), (1.005).toFixed(2)]);
show("carries", () => [(9.995).toPrecision(3), (99.95).toPrecision(3), (999.5).toPrecision(3), (0.00000099999).toPrecision(2)]);
show("extremes", () => [(0).toPrecision(3), (-0).toExponential(), (5e-324).toPrecision(4), (1e21).toFixed(2), (0.1).toPrecision(60)]);
show("radix", () => [(255.5).toString(16), (-0.1).toString(2), (0.3).toString(3), (2 ** 70).toString(8), (-0).toString(2)]);
show("locale", () => [(1234567.8916).toLocaleString(), (-999.9999).toLocaleString(), (10n ** 6n).toLocaleString()]);
show("parseInt", () => ["0x", " -0x1F", "9007199254740993", "18446744073709553665", "9".repeat(400), 1e21, 5e-7, -1.9].map((x) => String(parseInt(x))));
show("parseFloat", () => ["1e", ".5.5", "-.e1", "+-1", "Infinityx", "inf", "\u20031.5Ж", "1e+2x"].map((x) => String(parseFloat(x))));
show("negative zero", () => [parseInt("-0"), parseInt(-0.5), parseFloat(-0), parseFloat("-0")].map((x) => Object.is(x, -0)));
show("truncation", () => [1, 63, 64, 65, 128].map((bits) => `${BigInt.asIntN(bits, 2n ** 64n + 2n ** 63n + 1n)} ${BigInt.asUintN(bits, -3n)}`));
show("huge width", () => String(BigInt.asIntN(2 ** 50, -5n)));
show("shortest ties", () => [249097842140.640625, 100, 0.001, 1e21].map((x) => x.toExponential()));
