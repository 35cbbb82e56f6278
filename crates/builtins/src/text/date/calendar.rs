//! Between time values and the proleptic Gregorian calendar.

pub const MS_PER_DAY: i64 = 86_400_000;
/// The calendar repeats after this many days, which are 400 years.
pub const DAYS_PER_ERA: i64 = 146_097;
/// From 1 March of year 0 to the epoch. Years that start in March end with their leap day.
const EPOCH_DAY: i64 = 719_468;
const MAX_TIME: f64 = 8.64e15;

/// A component of a date, in the order in which `Date` takes them.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Part {
    Year,
    /// From 0.
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    /// From Sunday.
    Weekday,
}

/// Every [`Part`] of a time.
#[inline(always)]
pub fn split(time: i64) -> [i32; 8] {
    let (days, ms) = (time.div_euclid(MS_PER_DAY), time.rem_euclid(MS_PER_DAY) as i32);
    let era = (days + EPOCH_DAY).div_euclid(DAYS_PER_ERA) as i32;
    let in_era = (days + EPOCH_DAY).rem_euclid(DAYS_PER_ERA) as u32;
    let years = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146_096) / 365;
    let in_year = in_era - (365 * years + years / 4 - years / 100);
    let months = (5 * in_year + 2) / 153;
    let (year, day) = (era * 400 + (years + months / 10) as i32, in_year - (153 * months + 2) / 5 + 1);
    let (month, weekday) = ((months + 2) % 12, (days + 4).rem_euclid(7) as i32);
    [year, month as i32, day as i32, ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000, weekday]
}

/// The day on which a month starts. `month` may lie outside the year.
fn first_day(year: i64, month: i64) -> i64 {
    let (year, months) = (year + (month - 2).div_euclid(12), (month - 2).rem_euclid(12));
    let years = year.rem_euclid(400);
    year.div_euclid(400) * DAYS_PER_ERA + years * 365 + years / 4 - years / 100 + (153 * months + 2) / 5 - EPOCH_DAY
}

/// The time with these parts, which may overflow into each other. <https://tc39.es/ecma262/#sec-makedate>
pub fn join(parts: [f64; 7]) -> f64 {
    let [year, month, day, hour, minute, second, ms] = parts.map(f64::trunc);
    if !(year.abs() < 1e12 && month.abs() < 1e13) {
        return f64::NAN;
    }
    let days = first_day(year as i64, month as i64) as f64 + day - 1.0;
    days * MS_PER_DAY as f64 + (hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + ms)
}

/// <https://tc39.es/ecma262/#sec-timeclip>
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time as i64 as f64 } else { f64::NAN }
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
pub fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}
