//! `Temporal.Now`, which shares its clock and its time zone with `Date`.

use super::{class::*, fields::*};
use crate::prelude::*;
use crate::text::date::{now, zone::Zone};
use temporal_rs::{Instant, TimeZone, UtcOffset, ZonedDateTime};

/// <https://tc39.es/proposal-temporal/#sec-temporal-now-object>
pub static NOW: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        method("instant", 0, |rt, _| Instant::from_epoch_milliseconds(now()).output(rt)),
        method("timeZoneId", 0, |rt, _| system_zone(rt).identifier().output(rt)),
        method("zonedDateTimeISO", 0, |rt, call| zoned(rt, call)?.output(rt)),
        method("plainDateTimeISO", 0, |rt, call| zoned(rt, call)?.to_plain_date_time().output(rt)),
        method("plainDateISO", 0, |rt, call| zoned(rt, call)?.to_plain_date().output(rt)),
        method("plainTimeISO", 0, |rt, call| zoned(rt, call)?.to_plain_time().output(rt)),
        to_string_tag("Temporal.Now"),
    ],
);

/// A zone with no known name stands as its present offset.
fn system_zone(rt: &mut Runtime) -> TimeZone {
    let zone = Zone::of(rt);
    let named = zone.identifier().and_then(|name| TimeZone::try_from_identifier_str(name).ok());
    named.unwrap_or_else(|| match zone.offset(now()) / 60_000 {
        0 => TimeZone::utc(),
        minutes => UtcOffset::from_minutes(minutes as i16).into(),
    })
}

fn zoned(rt: &mut Runtime, call: &Call) -> JsResult<ZonedDateTime> {
    let zone = optional(call.arg(0), |zone| to_zone(rt, zone))?.unwrap_or_else(|| system_zone(rt));
    Instant::from_epoch_milliseconds(now()).and_then(|instant| instant.to_zoned_date_time_iso(zone)).or_throw(rt)
}
