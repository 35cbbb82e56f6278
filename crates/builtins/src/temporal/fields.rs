//! Property bags, and the conversions of the values in them.

use super::class::{OrThrow, TemporalType};
use super::options::out_of_range;
use crate::prelude::*;
use temporal_rs::fields::{CalendarFields, DateTimeFields, ZonedDateTimeFields};
use temporal_rs::options::Overflow;
use temporal_rs::partial::{PartialDate, PartialTime, PartialZonedDateTime};
use temporal_rs::*;

/// A set of the groups of fields below.
pub type Wanted = u8;
pub const YEAR: Wanted = 1;
pub const MONTH: Wanted = 1 << 1;
pub const DAY: Wanted = 1 << 2;
pub const CLOCK: Wanted = 1 << 3;
pub const OFFSET: Wanted = 1 << 4;
pub const ZONE: Wanted = 1 << 5;
/// With [`ZONE`], throws if there is none.
pub const ZONE_REQUIRED: Wanted = 1 << 6;
pub const YMD: Wanted = YEAR | MONTH | DAY;
const ERA: Wanted = 1 << 7;

#[derive(Default)]
pub struct Fields {
    pub calendar: Calendar,
    pub date: CalendarFields,
    /// From hours to nanoseconds. They are narrowed once `overflow` is known.
    clock: [Option<i32>; 6],
    offset: Option<UtcOffset>,
    pub zone: Option<TimeZone>,
    any: bool,
}

type Store = fn(&mut Runtime, Value, &mut Fields) -> JsResult<()>;

/// In the order in which they are read.
const PROPERTIES: [(&str, Wanted, Store); 14] = [
    ("day", DAY, |rt, value, fields| to_ordinal(rt, value, "day").map(|day| fields.date.day = Some(day))),
    ("era", ERA, |rt, value, fields| to_era(rt, value).map(|era| fields.date.era = Some(era))),
    ("eraYear", ERA, |rt, value, fields| to_whole(rt, value).map(|year| fields.date.era_year = Some(year))),
    ("hour", CLOCK, store_clock::<0>),
    ("microsecond", CLOCK, store_clock::<4>),
    ("millisecond", CLOCK, store_clock::<3>),
    ("minute", CLOCK, store_clock::<1>),
    ("month", MONTH, |rt, value, fields| to_ordinal(rt, value, "month").map(|month| fields.date.month = Some(month))),
    ("monthCode", MONTH, |rt, value, fields| to_month_code(rt, value).map(|code| fields.date.month_code = Some(code))),
    ("nanosecond", CLOCK, store_clock::<5>),
    ("offset", OFFSET, |rt, value, fields| to_offset(rt, value).map(|offset| fields.offset = Some(offset))),
    ("second", CLOCK, store_clock::<2>),
    ("timeZone", ZONE, |rt, value, fields| to_zone(rt, value).map(|zone| fields.zone = Some(zone))),
    ("year", YEAR, |rt, value, fields| to_whole(rt, value).map(|year| fields.date.year = Some(year))),
];

fn store_clock<const AT: usize>(rt: &mut Runtime, value: Value, fields: &mut Fields) -> JsResult<()> {
    to_whole(rt, value).map(|part| fields.clock[AT] = Some(part))
}

impl Fields {
    /// <https://tc39.es/proposal-temporal/#sec-temporal-preparecalendarfields>
    pub fn read(rt: &mut Runtime, bag: Value, calendar: &Calendar, mut wanted: Wanted) -> JsResult<Fields> {
        expect_object(rt, bag)?;
        if wanted & YEAR != 0 && !matches!(calendar.identifier(), "iso8601" | "chinese" | "dangi") {
            wanted |= ERA;
        }
        let mut fields = Fields { calendar: calendar.clone(), ..Fields::default() };
        for &(name, group, store) in PROPERTIES.iter().filter(|(_, group, _)| wanted & group != 0) {
            let value = get_by_name(rt, bag, name)?;
            if !value.is_undefined() {
                fields.any = true;
                store(rt, value, &mut fields)?;
            } else if group == ZONE && wanted & ZONE_REQUIRED != 0 {
                return Err(rt.type_error("The property timeZone is required"));
            }
        }
        Ok(fields)
    }

    /// Reads a bag in the calendar that it names.
    pub fn with_own_calendar(rt: &mut Runtime, bag: Value, wanted: Wanted) -> JsResult<Fields> {
        let calendar = match calendar_held_by(bag) {
            Some(calendar) => calendar,
            None => optional(get_by_name(rt, bag, "calendar")?, |value| to_calendar(rt, value))?.unwrap_or_default(),
        };
        Fields::read(rt, bag, &calendar, wanted)
    }

    /// The argument of `with`. <https://tc39.es/proposal-temporal/#sec-temporal-ispartialtemporalobject>
    pub fn changes(rt: &mut Runtime, bag: Value, calendar: &Calendar, wanted: Wanted) -> JsResult<Fields> {
        if !bag.is_object() || calendar_held_by(bag).is_some() || PlainTime::held_by(bag).is_some() {
            return Err(rt.value_is_not(bag, "a plain object of fields"));
        }
        for name in ["calendar", "timeZone"] {
            if !get_by_name(rt, bag, name)?.is_undefined() {
                return Err(rt.type_error(format!("with() cannot change the {name}")));
            }
        }
        Fields::read(rt, bag, calendar, wanted)?.not_empty(rt)
    }

    pub fn not_empty(self, rt: &mut Runtime) -> JsResult<Fields> {
        if self.any { Ok(self) } else { Err(no_fields(rt)) }
    }

    pub fn time(&self, overflow: Overflow) -> PartialTime {
        let least = if overflow == Overflow::Constrain { 0 } else { i32::MIN };
        let [hour, minute, second, milli, micro, nano] = self.clock.map(|part| part.map(|part| part.max(least)));
        PartialTime {
            hour: hour.map(narrow),
            minute: minute.map(narrow),
            second: second.map(narrow),
            millisecond: milli.map(narrow_fraction),
            microsecond: micro.map(narrow_fraction),
            nanosecond: nano.map(narrow_fraction),
        }
    }

    pub fn partial_date(self) -> PartialDate {
        PartialDate { calendar_fields: self.date, calendar: self.calendar }
    }

    pub fn date_time(&self, overflow: Overflow) -> DateTimeFields {
        DateTimeFields { calendar_fields: self.date.clone(), time: self.time(overflow) }
    }

    pub fn zoned(self, overflow: Overflow) -> PartialZonedDateTime {
        let fields = ZonedDateTimeFields { time: self.time(overflow), calendar_fields: self.date, offset: self.offset };
        PartialZonedDateTime { fields, timezone: self.zone, calendar: self.calendar }
    }
}

#[cold]
pub fn no_fields(rt: &mut Runtime) -> Throw {
    rt.type_error("The object has none of the expected properties")
}

/// What does not fit becomes a value that is too large for any field.
pub fn narrow(part: i32) -> u8 {
    part.try_into().unwrap_or(u8::MAX)
}

pub fn narrow_fraction(part: i32) -> u16 {
    part.try_into().unwrap_or(u16::MAX)
}

pub fn optional<T>(value: Value, convert: impl FnOnce(Value) -> JsResult<T>) -> JsResult<Option<T>> {
    (!value.is_undefined()).then(|| convert(value)).transpose()
}

/// It saturates. <https://tc39.es/proposal-temporal/#sec-tointegerwithtruncation>
pub fn to_whole(rt: &mut Runtime, value: Value) -> JsResult<i32> {
    let number = rt.to_number(value)?;
    if number.is_finite() { Ok(number as i32) } else { Err(out_of_range(rt, number.into(), "a date or a time")) }
}

/// <https://tc39.es/proposal-temporal/#sec-tointegerifintegral>
pub fn to_integral(rt: &mut Runtime, value: Value, name: &str) -> JsResult<f64> {
    let number = rt.to_number(value)?;
    if number.fract() == 0.0 { Ok(number) } else { Err(out_of_range(rt, number.into(), name)) }
}

/// <https://tc39.es/proposal-temporal/#sec-topositiveintegerwithtruncation>
fn to_ordinal(rt: &mut Runtime, value: Value, name: &str) -> JsResult<u8> {
    let ordinal = to_whole(rt, value)?;
    if ordinal > 0 { Ok(narrow(ordinal)) } else { Err(out_of_range(rt, ordinal.into(), name)) }
}

/// Nothing is converted to a string.
pub fn parse<T>(rt: &mut Runtime, value: Value, parser: impl FnOnce(&str) -> TemporalResult<T>) -> JsResult<T> {
    let text = value.as_string().ok_or_else(|| rt.value_is_not(value, "a string"))?;
    parser(&text.to_rust(rt)).or_throw(rt)
}

pub fn parse_primitive<T: std::str::FromStr<Err = TemporalError>>(rt: &mut Runtime, value: Value) -> JsResult<T> {
    rt.to_primitive(value, Hint::String).and_then(|primitive| parse(rt, primitive, str::parse))
}

fn to_era(rt: &mut Runtime, value: Value) -> JsResult<TinyAsciiStr<19>> {
    let text = rt.to_string(value)?;
    text.to_rust(rt).parse().map_err(|_| out_of_range(rt, text.into(), "era"))
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-parsemonthcode>
fn to_month_code(rt: &mut Runtime, value: Value) -> JsResult<MonthCode> {
    let code: MonthCode = parse_primitive(rt, value)?;
    if code.as_str() == "M00" { Err(out_of_range(rt, value, "monthCode")) } else { Ok(code) }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-tooffsetstring>
fn to_offset(rt: &mut Runtime, value: Value) -> JsResult<UtcOffset> {
    parse_primitive(rt, value)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporaltimezoneidentifier>
pub fn to_zone(rt: &mut Runtime, value: Value) -> JsResult<TimeZone> {
    ZonedDateTime::held_by(value)
        .map_or_else(|| parse(rt, value, TimeZone::try_from_str), |zoned| Ok(*zoned.time_zone()))
}

fn calendar_held_by(value: Value) -> Option<Calendar> {
    (PlainDate::held_by(value).map(Calendar::from))
        .or_else(|| PlainDateTime::held_by(value).map(Calendar::from))
        .or_else(|| PlainMonthDay::held_by(value).map(Calendar::from))
        .or_else(|| PlainYearMonth::held_by(value).map(Calendar::from))
        .or_else(|| ZonedDateTime::held_by(value).map(Calendar::from))
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporalcalendaridentifier>
pub fn to_calendar(rt: &mut Runtime, value: Value) -> JsResult<Calendar> {
    calendar_held_by(value).map_or_else(|| parse(rt, value, str::parse), Ok)
}

/// A constructor takes only a calendar's name.
pub fn calendar_named(rt: &mut Runtime, name: Value) -> JsResult<Calendar> {
    let calendar = optional(name, |name| parse(rt, name, |name| Calendar::try_from_utf8(name.as_bytes())))?;
    Ok(calendar.unwrap_or_default())
}
