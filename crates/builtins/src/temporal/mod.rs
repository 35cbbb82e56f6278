//! `Temporal`. The arithmetic is `temporal_rs`'s; this reads arguments in the order that the specification gives.

#[macro_use]
mod class;
mod duration;
mod exact;
mod fields;
mod now;
mod options;
mod plain;

use crate::prelude::*;
pub use exact::date_to_instant;

/// <https://tc39.es/proposal-temporal/#sec-temporal-objects>
static TEMPORAL: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        alias("Now", Builtin::TemporalNow),
        alias("Duration", Builtin::Duration),
        alias("Instant", Builtin::Instant),
        alias("PlainDate", Builtin::PlainDate),
        alias("PlainDateTime", Builtin::PlainDateTime),
        alias("PlainMonthDay", Builtin::PlainMonthDay),
        alias("PlainTime", Builtin::PlainTime),
        alias("PlainYearMonth", Builtin::PlainYearMonth),
        alias("ZonedDateTime", Builtin::ZonedDateTime),
        to_string_tag("Temporal"),
    ],
);

pub fn describe(builtin: Builtin) -> Option<&'static BuiltinSpec> {
    Some(match builtin {
        Builtin::Temporal => &TEMPORAL,
        Builtin::TemporalNow => &now::NOW,
        Builtin::Duration => &duration::DURATION,
        Builtin::DurationPrototype => &duration::PROTOTYPE,
        Builtin::Instant => &exact::INSTANT,
        Builtin::InstantPrototype => &exact::INSTANT_PROTOTYPE,
        Builtin::PlainDate => &plain::DATE,
        Builtin::PlainDatePrototype => &plain::DATE_PROTOTYPE,
        Builtin::PlainDateTime => &plain::DATE_TIME,
        Builtin::PlainDateTimePrototype => &plain::DATE_TIME_PROTOTYPE,
        Builtin::PlainMonthDay => &plain::MONTH_DAY,
        Builtin::PlainMonthDayPrototype => &plain::MONTH_DAY_PROTOTYPE,
        Builtin::PlainTime => &plain::TIME,
        Builtin::PlainTimePrototype => &plain::TIME_PROTOTYPE,
        Builtin::PlainYearMonth => &plain::YEAR_MONTH,
        Builtin::PlainYearMonthPrototype => &plain::YEAR_MONTH_PROTOTYPE,
        Builtin::ZonedDateTime => &exact::ZONED,
        Builtin::ZonedDateTimePrototype => &exact::ZONED_PROTOTYPE,
        _ => return None,
    })
}
