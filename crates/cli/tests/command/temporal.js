// What test262 leaves to its Intl folder: named time zones and other calendars.
const eve = Temporal.ZonedDateTime.from("2024-03-09T02:30[America/New_York]");
const next = eve.add({ days: 1 });
console.log(next.toString(), next.hoursInDay, eve.until(next.startOfDay()).toString());
console.log(eve.getTimeZoneTransition("next").toInstant().toString());
console.log(new Date(0).toTemporalInstant().toZonedDateTimeISO("asia/kathmandu").toString());

const reiwa = Temporal.PlainDate.from({ calendar: "japanese", era: "reiwa", eraYear: 1, month: 5, day: 1 });
console.log(reiwa.toString(), reiwa.subtract({ days: 1 }).era);
const leap = Temporal.PlainDate.from("2024-02-20").withCalendar("hebrew");
console.log(leap.year, leap.monthCode, leap.day, leap.monthsInYear);

const chinese = (date) => Temporal.PlainDate.from(date).withCalendar("chinese");

// Fields far past what the library's integer types hold.
console.log(Temporal.PlainDateTime.from({ year: 2023, month: 258, day: 1e30, hour: -1, minute: 256 }).toString());
for (const bad of [
  () => Temporal.PlainTime.from({ hour: -1 }, { overflow: "reject" }),
  () => new Temporal.PlainDate(2023, 257, 1),
  () => Temporal.Duration.from({ days: -1e300 }),
  () => new Temporal.Instant(1n << 128n),
  // The limit on spans in the Chinese calendar, from both sides.
  () => chinese("2000-02-05").until(chinese("7100-01-01")),
  () => Temporal.Duration.from({ days: 2e6 }).total({ unit: "months", relativeTo: chinese("2000-02-05") }),
  () => chinese("2000-02-05").until(chinese("6900-02-05")),
]) {
  try {
    console.log(`${bad()}`);
  } catch (error) {
    console.log(error.name);
  }
}
