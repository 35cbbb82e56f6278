// The calendar's edges and the forms that dates are written in. Nothing here depends on the local zone.
function show(label, f) {
  let result;
  try { result = JSON.stringify(f()); } catch (error) { result = error.name; }
  console.log(label + ": " + result);
}
show("range", () => [8.64e15, -8.64e15, -1, 253402300800000, -62198755200000].map((time) => new Date(time).toISOString()));
show("leap days", () => [1900, 2000, 2024, 2100, -400].map((year) => new Date(Date.UTC(year, 1, 29)).getUTCDate()));
show("overflow", () => [Date.UTC(2020, -13, 0, 25), Date.UTC(99), Date.UTC(275760, 8, 14), Date.UTC(2020, Infinity)]);
for (const text of [
  "2020-02", "2020-02-30", "2020-13-01", "2020-02-03T24:00Z", "2020-02-03T24:01Z", "2020-02-03T04:05:06.7891+05:30",
  "-000000-01-01T00:00Z", "2020-02-03 04:05:06Z", "2020/2/3 4:05 UTC", "2/3/20 12:05 AM EST", "3-Feb-2020 1:05 pm GMT-8",
  "Monday, February 3, 2020 04:05 GMT+0100 (a (nested) comment)", "Feb 3rd 2020", "hello", "",
]) show(text, () => Date.parse(text));
show("round trips", () => [0, 1e12, 4e14, 8e15].map((time) => {
  const date = new Date(time);
  return [date.toString(), date.toUTCString(), date.toISOString()].every((text) => Date.parse(text) === time);
}));
show("local fields", () => {
  const date = new Date(2020, 0, 15, 12);
  date.getHours();
  date.setMonth(6);
  return [date.getMonth(), date.getDate(), date.getHours(), date.toLocaleString()];
});
show("invalid", () => {
  const date = new Date(NaN);
  return [String(date), date.setUTCMonth(1), date.setUTCFullYear(1971)];
});
