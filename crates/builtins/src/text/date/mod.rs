//! `Date`.

mod calendar;
mod format;
mod parse;
pub mod zone;

use crate::prelude::*;
use calendar::Part::{self, *};
use std::cell::Cell;
use std::time::{SystemTime, UNIX_EPOCH};
use zone::Zone;

/// <https://tc39.es/ecma262/#sec-date-constructor>
pub static DATE: BuiltinSpec = BuiltinSpec::function(
    NativeSpec::constructor("Date", 7, construct),
    &[
        prototype(Builtin::DatePrototype),
        method("now", 0, |_, _| Ok(now().into())),
        method("parse", 1, |rt, call| rt.to_string(call.arg(0)).map(|text| parse::parse(rt, text).into())),
        method("UTC", 7, |rt, call| Ok(calendar::clip(join_arguments(rt, call)?).into())),
    ],
);

/// <https://tc39.es/ecma262/#sec-properties-of-the-date-prototype-object>
pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::ObjectPrototype,
    &[
        constructor(Builtin::Date),
        method("getDate", 0, |rt, call| get(rt, call, Clock::Local, Day)),
        method("getDay", 0, |rt, call| get(rt, call, Clock::Local, Weekday)),
        method("getFullYear", 0, |rt, call| get(rt, call, Clock::Local, Year)),
        method("getHours", 0, |rt, call| get(rt, call, Clock::Local, Hour)),
        method("getMilliseconds", 0, |rt, call| get(rt, call, Clock::Local, Millisecond)),
        method("getMinutes", 0, |rt, call| get(rt, call, Clock::Local, Minute)),
        method("getMonth", 0, |rt, call| get(rt, call, Clock::Local, Month)),
        method("getSeconds", 0, |rt, call| get(rt, call, Clock::Local, Second)),
        method("getTime", 0, value_of),
        method("getTimezoneOffset", 0, get_timezone_offset),
        method("getUTCDate", 0, |rt, call| get(rt, call, Clock::Utc, Day)),
        method("getUTCDay", 0, |rt, call| get(rt, call, Clock::Utc, Weekday)),
        method("getUTCFullYear", 0, |rt, call| get(rt, call, Clock::Utc, Year)),
        method("getUTCHours", 0, |rt, call| get(rt, call, Clock::Utc, Hour)),
        method("getUTCMilliseconds", 0, |rt, call| get(rt, call, Clock::Utc, Millisecond)),
        method("getUTCMinutes", 0, |rt, call| get(rt, call, Clock::Utc, Minute)),
        method("getUTCMonth", 0, |rt, call| get(rt, call, Clock::Utc, Month)),
        method("getUTCSeconds", 0, |rt, call| get(rt, call, Clock::Utc, Second)),
        method("getYear", 0, get_year),
        method("setDate", 1, |rt, call| set(rt, call, Clock::Local, Day)),
        method("setFullYear", 3, |rt, call| set(rt, call, Clock::Local, Year)),
        method("setHours", 4, |rt, call| set(rt, call, Clock::Local, Hour)),
        method("setMilliseconds", 1, |rt, call| set(rt, call, Clock::Local, Millisecond)),
        method("setMinutes", 3, |rt, call| set(rt, call, Clock::Local, Minute)),
        method("setMonth", 2, |rt, call| set(rt, call, Clock::Local, Month)),
        method("setSeconds", 2, |rt, call| set(rt, call, Clock::Local, Second)),
        method("setTime", 1, set_time),
        method("setUTCDate", 1, |rt, call| set(rt, call, Clock::Utc, Day)),
        method("setUTCFullYear", 3, |rt, call| set(rt, call, Clock::Utc, Year)),
        method("setUTCHours", 4, |rt, call| set(rt, call, Clock::Utc, Hour)),
        method("setUTCMilliseconds", 1, |rt, call| set(rt, call, Clock::Utc, Millisecond)),
        method("setUTCMinutes", 3, |rt, call| set(rt, call, Clock::Utc, Minute)),
        method("setUTCMonth", 2, |rt, call| set(rt, call, Clock::Utc, Month)),
        method("setUTCSeconds", 2, |rt, call| set(rt, call, Clock::Utc, Second)),
        method("setYear", 1, set_year),
        method("toDateString", 0, |rt, call| to_text(rt, call, format::date)),
        alias("toGMTString", Builtin::DateToUtcString),
        method("toISOString", 0, to_iso_string),
        method("toJSON", 1, to_json),
        method("toLocaleDateString", 0, |rt, call| to_text(rt, call, format::locale_date)),
        method("toLocaleString", 0, |rt, call| to_text(rt, call, format::locale_date_and_time)),
        method("toLocaleTimeString", 0, |rt, call| to_text(rt, call, format::locale_time)),
        method("toString", 0, |rt, call| to_text(rt, call, format::date_and_time)),
        #[cfg(feature = "temporal")]
        method("toTemporalInstant", 0, crate::temporal::date_to_instant),
        method("toTimeString", 0, |rt, call| to_text(rt, call, format::time)),
        alias("toUTCString", Builtin::DateToUtcString),
        method("valueOf", 0, value_of),
        method("[Symbol.toPrimitive]", 1, to_primitive)
            .key(names::SYMBOL_TO_PRIMITIVE)
            .attributes(Attributes::CONFIGURABLE),
    ],
);

pub static TO_UTC_STRING: BuiltinSpec = shared_method("toUTCString", 0, |rt, call| to_text(rt, call, format::utc));

pub struct Date {
    time: Cell<f64>,
    /// The local zone's offset at that time, once it is known.
    offset: Cell<Option<i32>>,
}

impl ObjectData for Date {}

impl Trace for Date {
    fn trace(&self, _: &mut Tracer) {}
}

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Local,
    Utc,
}

impl Date {
    fn set(&self, time: f64) -> Value {
        self.time.set(calendar::clip(time));
        self.offset.set(None);
        self.time.get().into()
    }

    /// What a clock shows, unless the date is invalid.
    #[inline]
    fn on(&self, rt: &mut Runtime, clock: Clock) -> Option<i64> {
        let time = Some(self.time.get()).filter(|time| !time.is_nan())? as i64;
        if clock == Clock::Utc {
            return Some(time);
        }
        let offset = self.offset.get().unwrap_or_else(|| Zone::of(rt).offset(time) as i32);
        self.offset.set(Some(offset));
        Some(time + i64::from(offset))
    }

    /// Replaces the parts from `first` on of `shown`, which is what the clock showed.
    fn update(&self, rt: &mut Runtime, clock: Clock, shown: Option<i64>, first: Part, values: &[f64]) -> Value {
        let Some(shown) = shown.or((first == Year).then_some(0)) else { return Value::NAN };
        let [mut parts @ .., _] = calendar::split(shown).map(f64::from);
        parts[first as usize..][..values.len()].copy_from_slice(values);
        let time = calendar::join(parts);
        self.set(if clock == Clock::Local { Zone::of(rt).to_utc(time) } else { time })
    }
}

#[inline]
fn this_date(rt: &mut Runtime, call: &Call) -> JsResult<Gc<Custom<Date>>> {
    this_data(rt, call, "Date")
}

/// <https://tc39.es/ecma262/#sec-date.now>
pub fn now() -> i64 {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    since_epoch.map_or_else(|before| -(before.duration().as_millis() as i64), |after| after.as_millis() as i64)
}

/// <https://tc39.es/ecma262/#sec-date.utc>
fn join_arguments(rt: &mut Runtime, call: &Call) -> JsResult<f64> {
    let mut parts = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (part, &value) in parts.iter_mut().zip(call.args) {
        *part = rt.to_number(value)?;
    }
    parts[Year as usize] = calendar::full_year(parts[Year as usize]);
    Ok(calendar::join(parts))
}

/// <https://tc39.es/ecma262/#sec-date>
fn construct(rt: &mut Runtime, call: &Call) -> JsResult {
    if call.new_target.is_undefined() {
        let text = format::date_and_time(Zone::of(rt), now());
        return Ok(rt.new_string(&text).into());
    }
    let time = match *call.args {
        [] => now() as f64,
        [value] => match value.data::<Date>() {
            Some(date) => date.time.get(),
            None => {
                let primitive = rt.to_primitive(value, Hint::Default)?;
                match primitive.as_string() {
                    Some(text) => parse::parse(rt, text),
                    None => rt.to_number(primitive)?,
                }
            }
        },
        _ => join_arguments(rt, call).map(|local| Zone::of(rt).to_utc(local))?,
    };
    let prototype = rt.prototype_from_constructor(call.new_target, Builtin::DatePrototype)?;
    Ok(rt.new_custom(Some(prototype), Date { time: Cell::new(calendar::clip(time)), offset: Cell::new(None) }).into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.getdate> and its kin.
#[inline(always)]
fn get(rt: &mut Runtime, call: &Call, clock: Clock, part: Part) -> JsResult {
    Ok(this_date(rt, call)?.on(rt, clock).map_or(Value::NAN, |shown| calendar::split(shown)[part as usize].into()))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.getyear>
fn get_year(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(get(rt, call, Clock::Local, Year)?.as_int().map_or(Value::NAN, |year| Value::int(year - 1900)))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.gettimezoneoffset>
fn get_timezone_offset(rt: &mut Runtime, call: &Call) -> JsResult {
    let date = this_date(rt, call)?;
    Ok(date.on(rt, Clock::Local).map_or(Value::NAN, |local| ((date.time.get() - local as f64) / 60_000.0).into()))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.valueof>
pub fn value_of(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(this_date(rt, call)?.time.get().into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.setdate> and its kin, whose `length` is how many parts they take.
fn set(rt: &mut Runtime, call: &Call, clock: Clock, first: Part) -> JsResult {
    let date = this_date(rt, call)?;
    let (shown, mut values) = (date.on(rt, clock), [0.0; 4]);
    let values = &mut values[..call.args.len().clamp(1, call.callee.spec.length.into())];
    for (index, value) in values.iter_mut().enumerate() {
        *value = rt.to_number(call.arg(index))?;
    }
    Ok(date.update(rt, clock, shown, first, values))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.setyear>
fn set_year(rt: &mut Runtime, call: &Call) -> JsResult {
    let date = this_date(rt, call)?;
    let (shown, year) = (date.on(rt, Clock::Local), calendar::full_year(rt.to_number(call.arg(0))?));
    Ok(date.update(rt, Clock::Local, shown, Year, &[year]))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.settime>
fn set_time(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(this_date(rt, call)?.set(rt.to_number(call.arg(0))?))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tostring> and its kin.
fn to_text(rt: &mut Runtime, call: &Call, format: format::Format) -> JsResult {
    let text = this_date(rt, call)?.on(rt, Clock::Utc).map(|time| format(Zone::of(rt), time));
    Ok(rt.new_string(text.as_deref().unwrap_or("Invalid Date")).into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.toisostring>
fn to_iso_string(rt: &mut Runtime, call: &Call) -> JsResult {
    let time = this_date(rt, call)?.on(rt, Clock::Utc).ok_or_else(|| rt.range_error("Invalid time value"))?;
    Ok(rt.string_from_units(Units::Latin1(format::iso(time, &mut [0; _]))).into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tojson>
fn to_json(rt: &mut Runtime, call: &Call) -> JsResult {
    let object = rt.to_object(call.this)?.into();
    if rt.to_primitive(object, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    invoke(rt, object, names::TO_ISO_STRING, &[])
}

/// <https://tc39.es/ecma262/#sec-date.prototype-%symbol.toprimitive%>
fn to_primitive(rt: &mut Runtime, call: &Call) -> JsResult {
    let object = call.this.as_object().ok_or_else(|| incompatible_receiver(rt, call, "Date"))?;
    match call.arg(0).as_string().map(|hint| rt.string_to_key(hint)) {
        Some(hint) if hint == names::NUMBER => rt.ordinary_to_primitive(object, Hint::Number),
        Some(hint) if hint == names::STRING || hint == names::DEFAULT => rt.ordinary_to_primitive(object, Hint::String),
        _ => Err(bad_value(rt, call.arg(0), "is not a valid hint")),
    }
}
