//! Dates as text. The locale is American English.

use super::calendar::split;
use super::zone::Zone;

const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
pub const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Writes a valid time value.
pub type Format = fn(&Zone, i64) -> String;

fn padded_year(year: i32) -> String {
    format!("{year:0width$}", width = if year < 0 { 5 } else { 4 })
}

/// <https://tc39.es/ecma262/#sec-datestring>
pub fn date(zone: &Zone, time: i64) -> String {
    let [year, month, day, .., weekday] = split(time + zone.offset(time));
    format!("{} {} {day:02} {}", WEEKDAYS[weekday as usize], MONTHS[month as usize], padded_year(year))
}

/// <https://tc39.es/ecma262/#sec-timestring> and <https://tc39.es/ecma262/#sec-timezoneestring>
pub fn time(zone: &Zone, time: i64) -> String {
    let offset = zone.offset(time);
    let [_, _, _, hour, minute, second, ..] = split(time + offset);
    let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60_000);
    format!("{hour:02}:{minute:02}:{second:02} GMT{sign}{:02}{:02} ({})", minutes / 60, minutes % 60, zone.name(time))
}

/// <https://tc39.es/ecma262/#sec-todatestring>
pub fn date_and_time(zone: &Zone, instant: i64) -> String {
    format!("{} {}", date(zone, instant), time(zone, instant))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.toutcstring>
pub fn utc(_: &Zone, time: i64) -> String {
    let [year, month, day, hour, minute, second, _, weekday] = split(time);
    let (weekday, month) = (WEEKDAYS[weekday as usize], MONTHS[month as usize]);
    format!("{weekday}, {day:02} {month} {} {hour:02}:{minute:02}:{second:02} GMT", padded_year(year))
}

/// <https://tc39.es/ecma262/#sec-date-time-string-format>
pub fn iso(time: i64, buffer: &mut [u8; 27]) -> &[u8] {
    let [year, month, day, hour, minute, second, ms, _] = split(time);
    *buffer = *b"+000000-00-00T00:00:00.000Z";
    for (mut value, mut end) in
        [(year.abs(), 7), (month + 1, 10), (day, 13), (hour, 16), (minute, 19), (second, 22), (ms, 26)]
    {
        while value > 0 {
            end -= 1;
            buffer[end] = b'0' + (value % 10) as u8;
            value /= 10;
        }
    }
    if year < 0 {
        buffer[0] = b'-';
    }
    if (0..=9999).contains(&year) { &buffer[3..] } else { buffer }
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tolocaledatestring>
pub fn locale_date(zone: &Zone, time: i64) -> String {
    let [year, month, day, ..] = split(time + zone.offset(time));
    format!("{}/{day}/{year}", month + 1)
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tolocaletimestring>
pub fn locale_time(zone: &Zone, time: i64) -> String {
    let [_, _, _, hour, minute, second, ..] = split(time + zone.offset(time));
    format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" })
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tolocalestring>
pub fn locale_date_and_time(zone: &Zone, time: i64) -> String {
    format!("{}, {}", locale_date(zone, time), locale_time(zone, time))
}
