//! The classes that stand for an exact time.

use super::{class::*, fields::*, options::*, plain::optional_time};
use crate::prelude::*;
use temporal_rs::options::{Disambiguation, OffsetDisambiguation, Overflow};
use temporal_rs::parsed_intermediates::ParsedZonedDateTime;
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::*;

impl Output for EpochNanoseconds {
    fn output(self, rt: &mut Runtime) -> JsResult {
        Ok(rt.new_bigint(self.as_i128().into()).into())
    }
}

fn from_nanoseconds(rt: &mut Runtime, value: Value) -> JsResult<Instant> {
    let nanoseconds = i128::try_from(&rt.to_bigint(value)?.value).unwrap_or(i128::MAX);
    Instant::try_new(nanoseconds).or_throw(rt)
}

fn from_milliseconds(rt: &mut Runtime, value: Value) -> JsResult {
    Instant::from_epoch_milliseconds(to_integral(rt, value, "epochMilliseconds")? as i64).output(rt)
}

/// <https://tc39.es/proposal-temporal/#sec-date.prototype.totemporalinstant>
pub fn date_to_instant(rt: &mut Runtime, call: &Call) -> JsResult {
    crate::text::date::value_of(rt, call).and_then(|time| from_milliseconds(rt, time))
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-instant-objects>
pub static INSTANT: BuiltinSpec = class(
    "Instant",
    1,
    construct::<Instant>,
    &[
        prototype(Instant::PROTOTYPE),
        from::<Instant>(),
        method("fromEpochMilliseconds", 1, |rt, call| from_milliseconds(rt, call.arg(0))),
        method("fromEpochNanoseconds", 1, |rt, call| from_nanoseconds(rt, call.arg(0))?.output(rt)),
        method("compare", 2, |rt, call| compare(rt, call, Instant::cmp)),
    ],
);

pub static INSTANT_PROTOTYPE: BuiltinSpec = prototype_of!(
    Instant,
    [epoch, add, difference, round, equals],
    [member!("toZonedDateTimeISO", 1, |this: Instant, rt, call| this
        .to_zoned_date_time_iso(to_zone(rt, call.arg(0))?))]
);

impl TemporalType for Instant {
    const NAME: &str = "Temporal.Instant";
    const PROTOTYPE: Builtin = Builtin::InstantPrototype;

    fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Self> {
        from_nanoseconds(rt, call.arg(0))
    }

    fn convert(rt: &mut Runtime, item: Value, _: Value) -> JsResult<Self> {
        let held = Self::held_by(item).or_else(|| ZonedDateTime::held_by(item).map(|zoned| zoned.to_instant()));
        held.map_or_else(|| parse_primitive(rt, item), Ok)
    }

    fn format(&self, rt: &mut Runtime, options: OptionBag) -> JsResult<String> {
        let rounding = options.text_rounding(rt)?;
        let zone = optional(options.get(rt, "timeZone")?, |zone| to_zone(rt, zone))?;
        self.to_ixdtf_string(zone, rounding).or_throw(rt)
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-zoneddatetime-objects>
pub static ZONED: BuiltinSpec = class(
    "ZonedDateTime",
    2,
    construct::<ZonedDateTime>,
    &[
        prototype(ZonedDateTime::PROTOTYPE),
        from::<ZonedDateTime>(),
        method("compare", 2, |rt, call| compare(rt, call, ZonedDateTime::compare_instant)),
    ],
);

pub static ZONED_PROTOTYPE: BuiltinSpec = prototype_of!(
    ZonedDateTime,
    [date, time, epoch, add_with_overflow, difference, round],
    [
        field!("timeZoneId", |this: ZonedDateTime| this.time_zone().identifier()),
        field!("hoursInDay", ZonedDateTime::hours_in_day),
        field!("offset", ZonedDateTime::offset),
        field!("offsetNanoseconds", ZonedDateTime::offset_nanoseconds),
        member!("with", 1, |this: ZonedDateTime, rt, call| {
            let changes = Fields::changes(rt, call.arg(0), this.calendar(), YMD | CLOCK | OFFSET)?;
            let (disambiguation, offset, overflow) = resolution(rt, call.arg(1), OffsetDisambiguation::Prefer)?;
            this.with(changes.zoned(overflow).fields, Some(disambiguation), Some(offset), Some(overflow))
        }),
        member!("withPlainTime", 0, |this: ZonedDateTime, rt, call| {
            this.with_plain_time(optional_time(rt, call.arg(0))?)
        }),
        member!("withTimeZone", 1, |this: ZonedDateTime, rt, call| this.with_timezone(to_zone(rt, call.arg(0))?)),
        member!("equals", 1, |this: ZonedDateTime, rt, call| this.equals(&ZonedDateTime::read(rt, call.arg(0))?)),
        member!("startOfDay", 0, |this: ZonedDateTime| this.start_of_day()),
        member!("getTimeZoneTransition", 1, |this: ZonedDateTime, rt, call| {
            let direction = OptionBag::or_shorthand(rt, call.arg(0), "direction")?.required(rt, "direction")?;
            let transition = this.get_time_zone_transition(direction).or_throw(rt)?;
            transition.map_or(Ok(Value::NULL), |transition| transition.output(rt))?
        }),
        member!("toInstant", 0, |this: ZonedDateTime| this.to_instant()),
        member!("toPlainDate", 0, |this: ZonedDateTime| this.to_plain_date()),
        member!("toPlainTime", 0, |this: ZonedDateTime| this.to_plain_time()),
        member!("toPlainDateTime", 0, |this: ZonedDateTime| this.to_plain_date_time()),
    ]
);

/// The options that say how fields become an exact time.
fn resolution(
    rt: &mut Runtime,
    options: Value,
    default_offset: OffsetDisambiguation,
) -> JsResult<(Disambiguation, OffsetDisambiguation, Overflow)> {
    let options = OptionBag::new(rt, options)?;
    Ok((
        options.or_default(rt, "disambiguation")?,
        options.choice(rt, "offset")?.unwrap_or(default_offset),
        options.or_default(rt, "overflow")?,
    ))
}

pub fn zoned_from_fields(rt: &mut Runtime, fields: Fields, options: Value) -> JsResult<ZonedDateTime> {
    let (disambiguation, offset, overflow) = resolution(rt, options, OffsetDisambiguation::Reject)?;
    ZonedDateTime::from_partial(fields.zoned(overflow), Some(overflow), Some(disambiguation), Some(offset)).or_throw(rt)
}

impl TemporalType for ZonedDateTime {
    const NAME: &str = "Temporal.ZonedDateTime";
    const PROTOTYPE: Builtin = Builtin::ZonedDateTimePrototype;

    fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Self> {
        let instant = from_nanoseconds(rt, call.arg(0))?;
        let zone = parse(rt, call.arg(1), TimeZone::try_from_identifier_str)?;
        Self::try_new_from_instant(instant, zone, calendar_named(rt, call.arg(2))?).or_throw(rt)
    }

    fn convert(rt: &mut Runtime, item: Value, options: Value) -> JsResult<Self> {
        if let Some(held) = Self::held_by(item) {
            return resolution(rt, options, OffsetDisambiguation::Reject).map(|_| held);
        }
        if item.is_object() {
            let fields = Fields::with_own_calendar(rt, item, YMD | CLOCK | OFFSET | ZONE | ZONE_REQUIRED)?;
            return zoned_from_fields(rt, fields, options);
        }
        let parsed = parse(rt, item, |text| ParsedZonedDateTime::from_utf8(text.as_bytes()))?;
        let (disambiguation, offset, _) = resolution(rt, options, OffsetDisambiguation::Reject)?;
        Self::from_parsed(parsed, disambiguation, offset).or_throw(rt)
    }

    fn format(&self, rt: &mut Runtime, options: OptionBag) -> JsResult<String> {
        let (calendar, digits) = (options.calendar_name(rt)?, options.digits(rt)?);
        let (offset, rounding) = (options.or_default(rt, "offset")?, options.text_rounding_to(rt, digits)?);
        self.to_ixdtf_string(offset, options.or_default(rt, "timeZoneName")?, calendar, rounding).or_throw(rt)
    }

    fn calendar_and_year(&self) -> Option<(&Calendar, i32)> {
        Some((self.calendar(), self.year()))
    }
}
