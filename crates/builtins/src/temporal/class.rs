//! What the eight classes share: how a value is kept in an object, and the rows of their tables.

use super::options::OptionBag;
use crate::prelude::*;
use std::cmp::Ordering;
use std::mem::ManuallyDrop;
use temporal_rs::error::ErrorKind;
use temporal_rs::options::DifferenceSettings;
use temporal_rs::{Calendar, TemporalResult, TinyAsciiStr};

pub trait TemporalType: Clone + 'static {
    const NAME: &str;
    const PROTOTYPE: Builtin;

    /// From the constructor's arguments.
    fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Self>;

    /// `ToTemporalDate` and its kin. `options` is checked only after `item` is read.
    fn convert(rt: &mut Runtime, item: Value, options: Value) -> JsResult<Self>;

    /// What `toString` gives.
    fn format(&self, rt: &mut Runtime, options: OptionBag) -> JsResult<String>;

    /// For the classes whose differences depend on a calendar.
    fn calendar_and_year(&self) -> Option<(&Calendar, i32)> {
        None
    }

    fn read(rt: &mut Runtime, item: Value) -> JsResult<Self> {
        Self::convert(rt, item, Value::UNDEFINED)
    }

    /// The value that an object of this class holds.
    fn held_by(value: Value) -> Option<Self> {
        value.data::<Slots<Self>>().map(|slots| Slots::value(&slots))
    }
}

/// Packed, since an `i128` asks for more alignment than cells have.
#[repr(C, packed(8))]
struct Slots<T>(T);

impl<T: TemporalType> Slots<T> {
    fn value(&self) -> T {
        // SAFETY: the field is initialized and never written, and its bitwise copy is only cloned, never dropped.
        T::clone(&ManuallyDrop::new(unsafe { (&raw const self.0).read_unaligned() }))
    }
}

impl<T: TemporalType> ObjectData for Slots<T> {}

impl<T> Trace for Slots<T> {
    fn trace(&self, _: &mut Tracer) {}
}

pub trait OrThrow<T> {
    fn or_throw(self, rt: &mut Runtime) -> JsResult<T>;
}

impl<T> OrThrow<T> for TemporalResult<T> {
    fn or_throw(self, rt: &mut Runtime) -> JsResult<T> {
        self.map_err(|error| {
            let message = Some(error.into_message()).filter(|message| !message.is_empty());
            let message = message.unwrap_or("Invalid Temporal value");
            if error.kind() == ErrorKind::Type { rt.type_error(message) } else { rt.range_error(message) }
        })
    }
}

/// What a getter or a method may give.
pub trait Output {
    fn output(self, rt: &mut Runtime) -> JsResult;
}

impl<T: TemporalType> Output for T {
    fn output(self, rt: &mut Runtime) -> JsResult {
        Ok(new_instance(rt, T::PROTOTYPE, Slots(self)).into())
    }
}

impl<T: Output> Output for TemporalResult<T> {
    fn output(self, rt: &mut Runtime) -> JsResult {
        self.or_throw(rt)?.output(rt)
    }
}

impl<T: Output> Output for Option<T> {
    fn output(self, rt: &mut Runtime) -> JsResult {
        self.map_or(Ok(Value::UNDEFINED), |value| value.output(rt))
    }
}

macro_rules! outputs {
    ($($($type:ty),+ => |$value:ident, $rt:pat_param| $convert:expr;)*) => {$($(
        impl Output for $type {
            fn output(self, $rt: &mut Runtime) -> JsResult {
                let $value = self;
                Ok($convert.into())
            }
        }
    )+)*};
}

outputs! {
    Value, bool, i32, i64, f64 => |value, _| value;
    u8, u16 => |value, _| i32::from(value);
    Ordering => |value, _| value as i32;
    &str => |text, rt| rt.new_string(text);
    String, TinyAsciiStr<4>, TinyAsciiStr<16> => |text, rt| rt.new_string(&text);
}

pub fn receiver<T: TemporalType>(rt: &mut Runtime, call: &Call) -> JsResult<T> {
    T::held_by(call.this).ok_or_else(|| incompatible_receiver(rt, call, T::NAME))
}

pub fn construct<T: TemporalType>(rt: &mut Runtime, call: &Call) -> JsResult {
    require_new(rt, call)?;
    let value = T::construct(rt, call)?;
    Ok(construct_instance(rt, call, T::PROTOTYPE, Slots(value))?.into())
}

pub const fn from<T: TemporalType>() -> PropertySpec {
    method("from", 1, |rt, call| T::convert(rt, call.arg(0), call.arg(1))?.output(rt))
}

pub fn compare<T: TemporalType>(rt: &mut Runtime, call: &Call, order: fn(&T, &T) -> Ordering) -> JsResult {
    order(&T::read(rt, call.arg(0))?, &T::read(rt, call.arg(1))?).output(rt)
}

pub fn to_text<T: TemporalType>(rt: &mut Runtime, call: &Call, options: Value) -> JsResult {
    let (this, options) = (receiver::<T>(rt, call)?, OptionBag::new(rt, options)?);
    this.format(rt, options)?.output(rt)
}

pub fn value_of<T: TemporalType>(rt: &mut Runtime, _: &Call) -> JsResult {
    Err(rt.type_error(format!("A {0} has no primitive value: use its methods to compare or convert it", T::NAME)))
}

/// ICU4X counts the months of these calendars in quadratic time, which nothing can interrupt.
pub fn check_span(rt: &mut Runtime, calendar: &Calendar, years: f64) -> JsResult<()> {
    const MAX_YEARS: f64 = 5000.0;
    match calendar.identifier() {
        name @ ("chinese" | "dangi") if years.abs() > MAX_YEARS => {
            Err(rt.range_error(format!("Cannot measure more than {MAX_YEARS} years in the {name} calendar")))
        }
        _ => Ok(()),
    }
}

/// `until` and `since`.
pub fn difference<T: TemporalType>(
    rt: &mut Runtime,
    call: &Call,
    measure: fn(&T, &T, DifferenceSettings) -> TemporalResult<temporal_rs::Duration>,
) -> JsResult {
    let (this, other) = (receiver::<T>(rt, call)?, T::read(rt, call.arg(0))?);
    if let Some(((calendar, year), (other_calendar, other_year))) =
        this.calendar_and_year().zip(other.calendar_and_year())
    {
        if calendar != other_calendar {
            return Err(rt.range_error("Cannot take the difference of dates in different calendars"));
        }
        check_span(rt, calendar, (other_year - year).into())?;
    }
    measure(&this, &other, OptionBag::new(rt, call.arg(1))?.difference(rt)?).output(rt)
}

/// A method that checks its receiver, and gives any [`Output`].
macro_rules! member {
    ($name:literal, $length:literal, |$this:ident: $class:ty| $body:expr) => {
        member!($name, $length, |$this: $class, _rt, _call| $body)
    };
    ($name:literal, $length:literal, |$this:ident: $class:ty, $rt:ident, $call:ident| $body:expr) => {
        method($name, $length, |$rt, $call| {
            let $this = receiver::<$class>($rt, $call)?;
            Output::output($body, $rt)
        })
    };
}

/// A getter, from a function of the receiver.
macro_rules! field {
    ($name:literal, |$this:ident: $class:ty| $body:expr) => {
        getter(concat!("get ", $name), |rt, call| {
            let $this = receiver::<$class>(rt, call)?;
            Output::output($body, rt)
        })
    };
    ($name:literal, $class:ident::$read:ident) => {
        field!($name, |this: $class| this.$read())
    };
}

/// A class's prototype: its own rows, those of the groups that it names, and those that every class has.
macro_rules! prototype_of {
    ($T:ident, [], [$($row:expr),* $(,)?]) => {
        BuiltinSpec::object(Builtin::ObjectPrototype, &[
            constructor(Builtin::$T),
            $($row,)*
            method("toString", 0, |rt, call| to_text::<$T>(rt, call, call.arg(0))),
            method("toJSON", 0, |rt, call| to_text::<$T>(rt, call, Value::UNDEFINED)),
            method("toLocaleString", 0, |rt, call| to_text::<$T>(rt, call, Value::UNDEFINED)),
            method("valueOf", 0, value_of::<$T>),
            to_string_tag($T::NAME),
        ])
    };
    ($T:ident, [calendar $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [$($group),*], [
            $($row,)*
            field!("calendarId", |this: $T| this.calendar().identifier()),
            field!("monthCode", |this: $T| this.month_code().as_tinystr()),
        ])
    };
    ($T:ident, [year_month $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [calendar $(, $group)*], [
            $($row,)*
            field!("era", $T::era),
            field!("eraYear", $T::era_year),
            field!("year", $T::year),
            field!("month", $T::month),
            field!("daysInMonth", $T::days_in_month),
            field!("daysInYear", $T::days_in_year),
            field!("monthsInYear", $T::months_in_year),
            field!("inLeapYear", $T::in_leap_year),
        ])
    };
    ($T:ident, [date $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [year_month $(, $group)*], [
            $($row,)*
            field!("day", $T::day),
            field!("dayOfWeek", $T::day_of_week),
            field!("dayOfYear", $T::day_of_year),
            field!("weekOfYear", $T::week_of_year),
            field!("yearOfWeek", $T::year_of_week),
            field!("daysInWeek", $T::days_in_week),
            member!("withCalendar", 1, |this: $T, rt, call| this.with_calendar(to_calendar(rt, call.arg(0))?)),
        ])
    };
    ($T:ident, [time $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [$($group),*], [
            $($row,)*
            field!("hour", $T::hour),
            field!("minute", $T::minute),
            field!("second", $T::second),
            field!("millisecond", $T::millisecond),
            field!("microsecond", $T::microsecond),
            field!("nanosecond", $T::nanosecond),
        ])
    };
    ($T:ident, [epoch $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [$($group),*], [
            $($row,)*
            field!("epochMilliseconds", $T::epoch_milliseconds),
            field!("epochNanoseconds", |this: $T| *this.epoch_nanoseconds()),
        ])
    };
    ($T:ident, [add $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [$($group),*], [
            $($row,)*
            member!("add", 1, |this: $T, rt, call| this.add(&Duration::read(rt, call.arg(0))?)),
            member!("subtract", 1, |this: $T, rt, call| this.subtract(&Duration::read(rt, call.arg(0))?)),
        ])
    };
    ($T:ident, [add_with_overflow $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [$($group),*], [
            $($row,)*
            member!("add", 1, |this: $T, rt, call| {
                this.add(&Duration::read(rt, call.arg(0))?, read_overflow(rt, call.arg(1))?.into())
            }),
            member!("subtract", 1, |this: $T, rt, call| {
                this.subtract(&Duration::read(rt, call.arg(0))?, read_overflow(rt, call.arg(1))?.into())
            }),
        ])
    };
    ($T:ident, [difference $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [$($group),*], [
            $($row,)*
            method("until", 1, |rt, call| difference(rt, call, $T::until)),
            method("since", 1, |rt, call| difference(rt, call, $T::since)),
        ])
    };
    ($T:ident, [round $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [$($group),*], [
            $($row,)*
            member!("round", 1, |this: $T, rt, call| {
                this.round(OptionBag::or_shorthand(rt, call.arg(0), "smallestUnit")?.rounding(rt)?)
            }),
        ])
    };
    ($T:ident, [equals $(, $group:ident)*], [$($row:expr),* $(,)?]) => {
        prototype_of!($T, [$($group),*], [
            $($row,)*
            member!("equals", 1, |this: $T, rt, call| this == $T::read(rt, call.arg(0))?),
        ])
    };
}
