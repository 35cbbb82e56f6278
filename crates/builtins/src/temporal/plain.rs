//! The classes that have no time zone.

use super::{class::*, fields::*, options::*};
use crate::prelude::*;
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::{ParsedDate, ParsedDateTime};
use temporal_rs::partial::{PartialDateTime, PartialYearMonth};
use temporal_rs::*;

/// The steps of `ToTemporalDate` and its kin: `item` is read, then `overflow`, and only then is the range checked.
fn convert_plain<T, Parsed>(
    rt: &mut Runtime,
    (item, options): (Value, Value),
    held: Option<T>,
    wanted: Wanted,
    from_fields: fn(Fields, Overflow) -> TemporalResult<T>,
    (parser, from_parsed): TextSteps<Parsed, T>,
) -> JsResult<T> {
    if let Some(held) = held {
        return read_overflow(rt, options).map(|_| held);
    }
    if !item.is_object() {
        let parsed = parse(rt, item, |text| parser(text.as_bytes()))?;
        read_overflow(rt, options)?;
        return from_parsed(parsed).or_throw(rt);
    }
    let fields = match wanted {
        CLOCK => Fields::read(rt, item, &Calendar::ISO, wanted)?.not_empty(rt)?,
        _ => Fields::with_own_calendar(rt, item, wanted)?,
    };
    from_fields(fields, read_overflow(rt, options)?).or_throw(rt)
}

/// Parsing, and making a value of what was parsed.
type TextSteps<Parsed, T> = (fn(&[u8]) -> TemporalResult<Parsed>, fn(Parsed) -> TemporalResult<T>);

/// The value of a `PlainDateTime`, or what the clock shows at a `ZonedDateTime`.
fn date_time_held_by(item: Value) -> Option<PlainDateTime> {
    PlainDateTime::held_by(item).or_else(|| ZonedDateTime::held_by(item).map(|zoned| zoned.to_plain_date_time()))
}

pub fn date_held_by(item: Value) -> Option<PlainDate> {
    PlainDate::held_by(item).or_else(|| date_time_held_by(item).map(PlainDate::from))
}

pub fn optional_time(rt: &mut Runtime, item: Value) -> JsResult<Option<PlainTime>> {
    optional(item, |item| PlainTime::read(rt, item))
}

/// The first arguments, as integers.
fn whole_arguments<const COUNT: usize>(rt: &mut Runtime, call: &Call) -> JsResult<[i32; COUNT]> {
    let mut parts = [0; COUNT];
    for (at, part) in parts.iter_mut().enumerate() {
        *part = to_whole(rt, call.arg(at))?;
    }
    Ok(parts)
}

/// The six arguments from `first` on. The caller throws if they are out of range, once it has read the rest.
fn time_arguments(rt: &mut Runtime, call: &Call, first: usize) -> JsResult<TemporalResult<PlainTime>> {
    let mut parts = [0; 6];
    for (at, part) in parts.iter_mut().enumerate() {
        *part = optional(call.arg(first + at), |value| to_whole(rt, value))?.unwrap_or(0);
    }
    let ([hour, minute, second, ..], [.., milli, micro, nano]) = (parts.map(narrow), parts.map(narrow_fraction));
    Ok(PlainTime::try_new(hour, minute, second, milli, micro, nano))
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-plaindate-objects>
pub static DATE: BuiltinSpec = class(
    "PlainDate",
    3,
    construct::<PlainDate>,
    &[
        prototype(PlainDate::PROTOTYPE),
        from::<PlainDate>(),
        method("compare", 2, |rt, call| compare(rt, call, PlainDate::compare_iso)),
    ],
);

pub static DATE_PROTOTYPE: BuiltinSpec = prototype_of!(
    PlainDate,
    [date, add_with_overflow, difference, equals],
    [
        member!("with", 1, |this: PlainDate, rt, call| {
            let changes = Fields::changes(rt, call.arg(0), this.calendar(), YMD)?;
            this.with(changes.date, Some(read_overflow(rt, call.arg(1))?))
        }),
        member!("toPlainDateTime", 0, |this: PlainDate, rt, call| {
            this.to_plain_date_time(optional_time(rt, call.arg(0))?)
        }),
        member!("toPlainMonthDay", 0, |this: PlainDate| this.to_plain_month_day()),
        member!("toPlainYearMonth", 0, |this: PlainDate| this.to_plain_year_month()),
        member!("toZonedDateTime", 1, |this: PlainDate, rt, call| {
            let item = call.arg(0);
            match if item.is_object() { get_by_name(rt, item, "timeZone")? } else { Value::UNDEFINED } {
                Value::UNDEFINED => this.to_zoned_date_time(to_zone(rt, item)?, None),
                zone => {
                    let (zone, time) = (to_zone(rt, zone)?, get_by_name(rt, item, "plainTime")?);
                    this.to_zoned_date_time(zone, optional_time(rt, time)?)
                }
            }
        }),
    ]
);

impl TemporalType for PlainDate {
    const NAME: &str = "Temporal.PlainDate";
    const PROTOTYPE: Builtin = Builtin::PlainDatePrototype;

    fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Self> {
        let [year, month, day] = whole_arguments(rt, call)?;
        Self::try_new(year, narrow(month), narrow(day), calendar_named(rt, call.arg(3))?).or_throw(rt)
    }

    fn convert(rt: &mut Runtime, item: Value, options: Value) -> JsResult<Self> {
        let build = |fields: Fields, overflow| Self::from_partial(fields.partial_date(), Some(overflow));
        convert_plain(rt, (item, options), date_held_by(item), YMD, build, (ParsedDate::from_utf8, Self::from_parsed))
    }

    fn format(&self, rt: &mut Runtime, options: OptionBag) -> JsResult<String> {
        Ok(self.to_ixdtf_string(options.calendar_name(rt)?))
    }

    fn calendar_and_year(&self) -> Option<(&Calendar, i32)> {
        Some((self.calendar(), self.year()))
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-plaintime-objects>
pub static TIME: BuiltinSpec = class(
    "PlainTime",
    0,
    construct::<PlainTime>,
    &[
        prototype(PlainTime::PROTOTYPE),
        from::<PlainTime>(),
        method("compare", 2, |rt, call| compare(rt, call, PlainTime::cmp)),
    ],
);

pub static TIME_PROTOTYPE: BuiltinSpec = prototype_of!(
    PlainTime,
    [time, add, difference, round, equals],
    [member!("with", 1, |this: PlainTime, rt, call| {
        let changes = Fields::changes(rt, call.arg(0), &Calendar::ISO, CLOCK)?;
        let overflow = read_overflow(rt, call.arg(1))?;
        this.with(changes.time(overflow), Some(overflow))
    })]
);

impl TemporalType for PlainTime {
    const NAME: &str = "Temporal.PlainTime";
    const PROTOTYPE: Builtin = Builtin::PlainTimePrototype;

    fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Self> {
        time_arguments(rt, call, 0)?.or_throw(rt)
    }

    fn convert(rt: &mut Runtime, item: Value, options: Value) -> JsResult<Self> {
        let held = Self::held_by(item).or_else(|| date_time_held_by(item).map(Self::from));
        let build = |fields: Fields, overflow| Self::from_partial(fields.time(overflow), Some(overflow));
        convert_plain(rt, (item, options), held, CLOCK, build, (Self::from_utf8, Ok))
    }

    fn format(&self, rt: &mut Runtime, options: OptionBag) -> JsResult<String> {
        self.to_ixdtf_string(options.text_rounding(rt)?).or_throw(rt)
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-plaindatetime-objects>
pub static DATE_TIME: BuiltinSpec = class(
    "PlainDateTime",
    3,
    construct::<PlainDateTime>,
    &[
        prototype(PlainDateTime::PROTOTYPE),
        from::<PlainDateTime>(),
        method("compare", 2, |rt, call| compare(rt, call, PlainDateTime::compare_iso)),
    ],
);

pub static DATE_TIME_PROTOTYPE: BuiltinSpec = prototype_of!(
    PlainDateTime,
    [date, time, add_with_overflow, difference, round, equals],
    [
        member!("with", 1, |this: PlainDateTime, rt, call| {
            let changes = Fields::changes(rt, call.arg(0), this.calendar(), YMD | CLOCK)?;
            let overflow = read_overflow(rt, call.arg(1))?;
            this.with(changes.date_time(overflow), Some(overflow))
        }),
        member!("withPlainTime", 0, |this: PlainDateTime, rt, call| this.with_time(optional_time(rt, call.arg(0))?)),
        member!("toPlainDate", 0, |this: PlainDateTime| this.to_plain_date()),
        member!("toPlainTime", 0, |this: PlainDateTime| this.to_plain_time()),
        member!("toZonedDateTime", 1, |this: PlainDateTime, rt, call| {
            let zone = to_zone(rt, call.arg(0))?;
            this.to_zoned_date_time(zone, OptionBag::new(rt, call.arg(1))?.or_default(rt, "disambiguation")?)
        }),
    ]
);

impl TemporalType for PlainDateTime {
    const NAME: &str = "Temporal.PlainDateTime";
    const PROTOTYPE: Builtin = Builtin::PlainDateTimePrototype;

    fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Self> {
        let ([year, month, day], time) = (whole_arguments(rt, call)?, time_arguments(rt, call, 3)?);
        let date = PlainDate::try_new(year, narrow(month), narrow(day), calendar_named(rt, call.arg(9))?);
        date.and_then(|date| date.to_plain_date_time(Some(time?))).or_throw(rt)
    }

    fn convert(rt: &mut Runtime, item: Value, options: Value) -> JsResult<Self> {
        if let Some(date) = PlainDate::held_by(item) {
            return read_overflow(rt, options).and_then(|_| date.to_plain_date_time(None).or_throw(rt));
        }
        let build = |fields: Fields, overflow| {
            let partial = PartialDateTime { fields: fields.date_time(overflow), calendar: fields.calendar };
            Self::from_partial(partial, Some(overflow))
        };
        let held = date_time_held_by(item);
        convert_plain(rt, (item, options), held, YMD | CLOCK, build, (ParsedDateTime::from_utf8, Self::from_parsed))
    }

    fn format(&self, rt: &mut Runtime, options: OptionBag) -> JsResult<String> {
        let calendar = options.calendar_name(rt)?;
        self.to_ixdtf_string(options.text_rounding(rt)?, calendar).or_throw(rt)
    }

    fn calendar_and_year(&self) -> Option<(&Calendar, i32)> {
        Some((self.calendar(), self.year()))
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-plainyearmonth-objects>
pub static YEAR_MONTH: BuiltinSpec = class(
    "PlainYearMonth",
    2,
    construct::<PlainYearMonth>,
    &[
        prototype(PlainYearMonth::PROTOTYPE),
        from::<PlainYearMonth>(),
        method("compare", 2, |rt, call| compare(rt, call, PlainYearMonth::compare_iso)),
    ],
);

pub static YEAR_MONTH_PROTOTYPE: BuiltinSpec = prototype_of!(
    PlainYearMonth,
    [year_month, add_with_overflow, difference, equals],
    [
        member!("with", 1, |this: PlainYearMonth, rt, call| {
            let changes = Fields::changes(rt, call.arg(0), this.calendar(), YEAR | MONTH)?;
            this.with(changes.date.into(), Some(read_overflow(rt, call.arg(1))?))
        }),
        member!("toPlainDate", 1, |this: PlainYearMonth, rt, call| {
            this.to_plain_date(Some(Fields::read(rt, call.arg(0), this.calendar(), DAY)?.date))
        }),
    ]
);

impl TemporalType for PlainYearMonth {
    const NAME: &str = "Temporal.PlainYearMonth";
    const PROTOTYPE: Builtin = Builtin::PlainYearMonthPrototype;

    fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Self> {
        let ([year, month], calendar) = (whole_arguments(rt, call)?, calendar_named(rt, call.arg(2))?);
        let day = optional(call.arg(3), |day| to_whole(rt, day))?;
        Self::try_new(year, narrow(month), day.map(narrow), calendar).or_throw(rt)
    }

    fn convert(rt: &mut Runtime, item: Value, options: Value) -> JsResult<Self> {
        let build = |Fields { date, calendar, .. }, overflow| {
            Self::from_partial(PartialYearMonth { calendar_fields: date.into(), calendar }, Some(overflow))
        };
        let (held, parser) = (Self::held_by(item), ParsedDate::year_month_from_utf8);
        convert_plain(rt, (item, options), held, YEAR | MONTH, build, (parser, Self::from_parsed))
    }

    fn format(&self, rt: &mut Runtime, options: OptionBag) -> JsResult<String> {
        Ok(self.to_ixdtf_string(options.calendar_name(rt)?))
    }

    fn calendar_and_year(&self) -> Option<(&Calendar, i32)> {
        Some((self.calendar(), self.year()))
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-plainmonthday-objects>
pub static MONTH_DAY: BuiltinSpec = class(
    "PlainMonthDay",
    2,
    construct::<PlainMonthDay>,
    &[prototype(PlainMonthDay::PROTOTYPE), from::<PlainMonthDay>()],
);

pub static MONTH_DAY_PROTOTYPE: BuiltinSpec = prototype_of!(
    PlainMonthDay,
    [calendar, equals],
    [
        field!("day", PlainMonthDay::day),
        member!("with", 1, |this: PlainMonthDay, rt, call| {
            let changes = Fields::changes(rt, call.arg(0), this.calendar(), YMD)?;
            this.with(changes.date, Some(read_overflow(rt, call.arg(1))?))
        }),
        member!("toPlainDate", 1, |this: PlainMonthDay, rt, call| {
            this.to_plain_date(Some(Fields::read(rt, call.arg(0), this.calendar(), YEAR)?.date))
        }),
    ]
);

impl TemporalType for PlainMonthDay {
    const NAME: &str = "Temporal.PlainMonthDay";
    const PROTOTYPE: Builtin = Builtin::PlainMonthDayPrototype;

    fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Self> {
        let ([month, day], calendar) = (whole_arguments(rt, call)?.map(narrow), calendar_named(rt, call.arg(2))?);
        let year = optional(call.arg(3), |year| to_whole(rt, year))?;
        Self::new_with_overflow(month, day, calendar, Overflow::Reject, year).or_throw(rt)
    }

    fn convert(rt: &mut Runtime, item: Value, options: Value) -> JsResult<Self> {
        let build = |fields: Fields, overflow| Self::from_partial(fields.partial_date(), Some(overflow));
        let (held, parser) = (Self::held_by(item), ParsedDate::month_day_from_utf8);
        convert_plain(rt, (item, options), held, YMD, build, (parser, Self::from_parsed))
    }

    fn format(&self, rt: &mut Runtime, options: OptionBag) -> JsResult<String> {
        Ok(self.to_ixdtf_string(options.calendar_name(rt)?))
    }
}
