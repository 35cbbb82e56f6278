//! `Temporal.Duration`.

use super::{class::*, exact::zoned_from_fields, fields::*, options::*, plain::date_held_by};
use crate::prelude::*;
use temporal_rs::options::RelativeTo;
use temporal_rs::{Duration, PlainDate, ZonedDateTime};

/// <https://tc39.es/proposal-temporal/#sec-temporal-duration-objects>
pub static DURATION: BuiltinSpec = class(
    "Duration",
    0,
    construct::<Duration>,
    &[
        prototype(Duration::PROTOTYPE),
        from::<Duration>(),
        method("compare", 2, |rt, call| {
            let (one, two) = (Duration::read(rt, call.arg(0))?, Duration::read(rt, call.arg(1))?);
            let options = OptionBag::new(rt, call.arg(2))?;
            one.compare(&two, relative_to(rt, options)?).output(rt)
        }),
    ],
);

pub static PROTOTYPE: BuiltinSpec = prototype_of!(
    Duration,
    [add],
    [
        field!("years", Duration::years),
        field!("months", Duration::months),
        field!("weeks", Duration::weeks),
        field!("days", Duration::days),
        field!("hours", Duration::hours),
        field!("minutes", Duration::minutes),
        field!("seconds", Duration::seconds),
        field!("milliseconds", Duration::milliseconds),
        field!("microseconds", |this: Duration| this.microseconds() as f64),
        field!("nanoseconds", |this: Duration| this.nanoseconds() as f64),
        field!("sign", |this: Duration| this.sign() as i32),
        field!("blank", Duration::is_zero),
        member!("with", 1, |this: Duration, rt, call| read_over(rt, call.arg(0), split(&this))?),
        member!("negated", 0, |this: Duration| this.negated()),
        member!("abs", 0, |this: Duration| this.abs()),
        member!("round", 1, |this: Duration, rt, call| {
            let options = OptionBag::or_shorthand(rt, call.arg(0), "smallestUnit")?;
            let (largest, start) = (options.choice(rt, "largestUnit")?, start_of(rt, &this, options)?);
            let mut rounding = options.rounding(rt)?;
            rounding.largest_unit = largest;
            this.round(rounding, start)
        }),
        member!("total", 1, |this: Duration, rt, call| {
            let options = OptionBag::or_shorthand(rt, call.arg(0), "unit")?;
            let start = start_of(rt, &this, options)?;
            this.total(options.required(rt, "unit")?, start).map(|total| total.as_inner())
        }),
    ]
);

const PART_NAMES: [&str; 10] =
    ["years", "months", "weeks", "days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds"];
const ALPHABETICAL_ORDER: [usize; 10] = [3, 4, 8, 7, 5, 1, 9, 6, 2, 0];

type Parts = [f64; PART_NAMES.len()];

fn split(it: &Duration) -> Parts {
    let wholes = [it.years(), it.months(), it.weeks(), it.days(), it.hours(), it.minutes(), it.seconds()];
    let [years, months, weeks, days, hours, minutes, seconds] = wholes.map(|part| part as f64);
    let (milli, micro, nano) = (it.milliseconds() as f64, it.microseconds() as f64, it.nanoseconds() as f64);
    [years, months, weeks, days, hours, minutes, seconds, milli, micro, nano]
}

fn join(rt: &mut Runtime, parts: Parts) -> JsResult<Duration> {
    // The bounds are past any valid part, and keep the range check itself from overflowing.
    let [years, months, weeks, days, hours, minutes, seconds, milli, ..] =
        parts.map(|part| part.clamp(-9.1e18, 9.1e18) as i64);
    let [.., micro, nano] = parts.map(|part| part.clamp(-1e25, 1e25) as i128);
    Duration::new(years, months, weeks, days, hours, minutes, seconds, milli, micro, nano).or_throw(rt)
}

/// Replaces the parts that `bag` has. <https://tc39.es/proposal-temporal/#sec-temporal-totemporalpartialdurationrecord>
fn read_over(rt: &mut Runtime, bag: Value, mut parts: Parts) -> JsResult<Duration> {
    expect_object(rt, bag)?;
    let mut any = false;
    for at in ALPHABETICAL_ORDER {
        let value = get_by_name(rt, bag, PART_NAMES[at])?;
        if !value.is_undefined() {
            (parts[at], any) = (to_integral(rt, value, PART_NAMES[at])?, true);
        }
    }
    if any { join(rt, parts) } else { Err(no_fields(rt)) }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalrelativetooption>
fn relative_to(rt: &mut Runtime, options: OptionBag) -> JsResult<Option<RelativeTo>> {
    optional(options.get(rt, "relativeTo")?, |item| {
        if !item.is_object() {
            return parse(rt, item, RelativeTo::try_from_str);
        }
        let zoned = ZonedDateTime::held_by(item).map(RelativeTo::from);
        if let Some(held) = zoned.or_else(|| date_held_by(item).map(RelativeTo::from)) {
            return Ok(held);
        }
        let fields = Fields::with_own_calendar(rt, item, YMD | CLOCK | OFFSET | ZONE)?;
        match fields.zone {
            Some(_) => zoned_from_fields(rt, fields, Value::UNDEFINED).map(RelativeTo::from),
            None => PlainDate::from_partial(fields.partial_date(), None).map(RelativeTo::from).or_throw(rt),
        }
    })
}

/// `relativeTo`, for measuring `duration` from there.
fn start_of(rt: &mut Runtime, duration: &Duration, options: OptionBag) -> JsResult<Option<RelativeTo>> {
    const ROUGHLY_PER_YEAR: Parts = [1.0, 12.37, 52.18, 365.25, 8766.0, 5.26e5, 3.156e7, 3.156e10, 3.156e13, 3.156e16];
    let start = relative_to(rt, options)?;
    let calendar = match &start {
        Some(RelativeTo::PlainDate(date)) => date.calendar(),
        Some(RelativeTo::ZonedDateTime(zoned)) => zoned.calendar(),
        None => return Ok(None),
    };
    check_span(rt, calendar, split(duration).iter().zip(ROUGHLY_PER_YEAR).map(|(part, count)| part / count).sum())?;
    Ok(start)
}

impl TemporalType for Duration {
    const NAME: &str = "Temporal.Duration";
    const PROTOTYPE: Builtin = Builtin::DurationPrototype;

    fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Self> {
        let mut parts = Parts::default();
        for (at, name) in PART_NAMES.into_iter().enumerate() {
            parts[at] = optional(call.arg(at), |value| to_integral(rt, value, name))?.unwrap_or(0.0);
        }
        join(rt, parts)
    }

    fn convert(rt: &mut Runtime, item: Value, _: Value) -> JsResult<Self> {
        match Self::held_by(item) {
            Some(held) => Ok(held),
            None if item.is_object() => read_over(rt, item, Parts::default()),
            None => parse(rt, item, str::parse),
        }
    }

    fn format(&self, rt: &mut Runtime, options: OptionBag) -> JsResult<String> {
        self.as_temporal_string(options.text_rounding(rt)?).or_throw(rt)
    }
}
