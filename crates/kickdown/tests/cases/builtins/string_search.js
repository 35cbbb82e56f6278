// Searches across widths, where bytes can match between two units, and past the first false starts.
function show(label, f) {
  let result;
  try { result = JSON.stringify(f()); } catch (error) { result = error.name; }
  console.log(label + ": " + result);
}
const wide = "Жabcabc".slice(1) + "Ж";
show("narrow in wide", () => [wide.indexOf("ca"), wide.lastIndexOf("ab"), wide.indexOf("Ж"), wide.lastIndexOf("a", 2)]);
const narrowButWide = ("Ж" + "x".repeat(20)).slice(1);
show("wide in narrow", () => [("y" + "x".repeat(20)).indexOf(narrowButWide), "abc".indexOf("Ж"), "\x16".indexOf("Ж")]);
const straddle = "\u0100".repeat(40);
show("between units", () => [straddle.indexOf("\x01"), straddle.lastIndexOf("\x01"), (straddle + "\x01").indexOf("\x01")]);
show("false starts", () => ["a".repeat(100).indexOf("ab"), ("a".repeat(100) + "b").indexOf("aab")]);
show("empty needle", () => ["abc".indexOf("", 9), "abc".lastIndexOf(""), "abc".lastIndexOf("", 1), "".includes("")]);
show("positions", () => ["abab".lastIndexOf("ab", NaN), "abab".lastIndexOf("ab", -1), "abab".indexOf("ab", 2 ** 32)]);
show("ends", () => ["abc".startsWith("c", 2), "abc".startsWith("cd", 2), "abc".endsWith("ab", 2), "abc".endsWith("abc", 2)]);
show("split", () => ["a,,b,".split(","), "".split(","), "".split(""), "abc".split("", 2), "aundefinedb".split(), "a,b".split(",", 0)]);
show("replace", () => ["abc".replace("b", "[$$|$&|$`|$'|$1|$<x>|$]"), "aaa".replaceAll("aa", "b"), "ab".replaceAll("", "-")]);
show("widening", () => "a-b-c".replaceAll("-", (_, at) => (at > 1 ? "Ж" : "é")));
show("pad", () => ["a".padStart(6, "xy"), "a".padEnd(70, "-").length, "a".padEnd(5, ""), "Жb".repeat(300).lastIndexOf("Ж")]);
show("case", () => ["ΑΣ ΑΣΑ".toLowerCase(), "ßÿµ".toUpperCase(), "A\ud800B".toLowerCase(), "İ".toLowerCase().length]);
show("normalize", () => ["e\u0301\udc00".normalize().length, "é".normalize("NFD").length, "²".normalize("NFKC")]);
show("collation", () => ["b", "Z", "é", "a", "A", "f", "Ж"].sort((x, y) => x.localeCompare(y)));
show("collation options", () => [
  "a10".localeCompare("a9", undefined, { numeric: true }),
  "a10".localeCompare("a9"),
  "É".localeCompare("e", "en", { sensitivity: "base" }),
  "ä".localeCompare("z", "sv"),
]);
show("code points", () => [..."a😀\ud800b"]);
show("uri", () => [encodeURI("a b/é😀"), decodeURI("%2f%41%F0%9F%98%80"), escape("é Ж"), unescape("%u0416%e9%u1%")]);
show("overlong uri", () => decodeURIComponent("%C0%80"));
show("ASCII order agrees with the collator", () => {
  const texts = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
  texts.push("", "ab", "aB", "Ab", "abc", "a\u0301", "a\0", "<\u0338", "l\xb7");
  return texts.flatMap((x) => texts.filter((y) => x.localeCompare(y) !== x.localeCompare(y, "en")));
});
show("case by unit", () => ["Éa[Ж@Z`z{".toLowerCase(), "éa[ж@Z`z{ÿ".toUpperCase(), "𐐀".toLowerCase()]);
show("many matches between units", () => {
  const needle = "\x01".repeat(10), text = straddle + needle + straddle;
  return [straddle.indexOf(needle), straddle.lastIndexOf(needle), text.indexOf(needle), text.lastIndexOf(needle)];
});
show("long ends", () => {
  const long = "x".repeat(300), brief = (text) => text.replaceAll(long, "…");
  const text = `${long}-${long}-${long}`;
  return [text.replace("-", "Ж"), text.replace(/-/g, ""), text.replace(/^|-/g, "+"), (long + "-").replace("-", "")].map(brief);
});
