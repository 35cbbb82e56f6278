//! Options objects. Each reader takes its properties in alphabetical order, and leaves it to `temporal_rs` to check
//! them against each other.

use super::class::OrThrow;
use crate::prelude::*;
use std::str::FromStr;
use temporal_rs::options::*;
use temporal_rs::parsers::Precision;

#[derive(Clone, Copy)]
pub struct OptionBag {
    value: Value,
    /// The option that `value` is, if it is a string and not an object.
    only: Option<&'static str>,
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporaloverflowoption>
pub fn read_overflow(rt: &mut Runtime, options: Value) -> JsResult<Overflow> {
    OptionBag::new(rt, options)?.or_default(rt, "overflow")
}

#[cold]
pub fn out_of_range(rt: &mut Runtime, value: Value, name: &str) -> Throw {
    let description = rt.describe_value(value);
    rt.range_error(format!("{description} is not a valid value for {name}"))
}

impl OptionBag {
    /// <https://tc39.es/proposal-temporal/#sec-getoptionsobject>
    pub fn new(rt: &mut Runtime, value: Value) -> JsResult<OptionBag> {
        if !value.is_undefined() {
            expect_object(rt, value)?;
        }
        Ok(OptionBag { value, only: None })
    }

    /// A required argument, where a string stands for the option `name`.
    pub fn or_shorthand(rt: &mut Runtime, value: Value, name: &'static str) -> JsResult<OptionBag> {
        if !value.is_string() && !value.is_object() {
            return Err(rt.value_is_not(value, "a string or an options object"));
        }
        Ok(OptionBag { value, only: value.is_string().then_some(name) })
    }

    pub fn get(self, rt: &mut Runtime, name: &str) -> JsResult {
        match self.only {
            Some(only) => Ok(if only == name { self.value } else { Value::UNDEFINED }),
            None => read_option(rt, self.value, name),
        }
    }

    /// <https://tc39.es/proposal-temporal/#sec-getoption>
    pub fn choice<T: FromStr>(self, rt: &mut Runtime, name: &str) -> JsResult<Option<T>> {
        let value = self.get(rt, name)?;
        if value.is_undefined() {
            return Ok(None);
        }
        let text = rt.to_string(value)?;
        text.to_rust(rt).parse().map(Some).map_err(|_| out_of_range(rt, text.into(), name))
    }

    pub fn or_default<T: FromStr + Default>(self, rt: &mut Runtime, name: &str) -> JsResult<T> {
        self.choice(rt, name).map(Option::unwrap_or_default)
    }

    pub fn required<T: FromStr>(self, rt: &mut Runtime, name: &str) -> JsResult<T> {
        self.choice(rt, name)?.ok_or_else(|| rt.range_error(format!("The option {name} is required")))
    }

    /// `roundingIncrement`, `roundingMode` and `smallestUnit`.
    pub fn rounding(self, rt: &mut Runtime) -> JsResult<RoundingOptions> {
        let mut rounding = RoundingOptions::default();
        rounding.largest_unit = None;
        rounding.increment = match self.get(rt, "roundingIncrement")? {
            Value::UNDEFINED => None,
            increment => Some(RoundingIncrement::try_from(rt.to_number(increment)?).or_throw(rt)?),
        };
        rounding.rounding_mode = self.choice(rt, "roundingMode")?;
        rounding.smallest_unit = self.choice(rt, "smallestUnit")?;
        Ok(rounding)
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-getdifferencesettings>
    pub fn difference(self, rt: &mut Runtime) -> JsResult<DifferenceSettings> {
        let mut settings = DifferenceSettings::default();
        settings.largest_unit = self.choice(rt, "largestUnit")?;
        RoundingOptions {
            increment: settings.increment,
            rounding_mode: settings.rounding_mode,
            smallest_unit: settings.smallest_unit,
            ..
        } = self.rounding(rt)?;
        Ok(settings)
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalfractionalseconddigitsoption>
    pub fn digits(self, rt: &mut Runtime) -> JsResult<Precision> {
        const NAME: &str = "fractionalSecondDigits";
        let value = self.get(rt, NAME)?;
        match value.as_number() {
            Some(digits) if (0.0..10.0).contains(&digits) => Ok(Precision::Digit(digits as u8)),
            None if value.is_undefined() || rt.to_string(value)?.to_rust(rt) == "auto" => Ok(Precision::Auto),
            _ => Err(out_of_range(rt, value, NAME)),
        }
    }

    /// How `toString` rounds. It follows [`OptionBag::digits`] apart, since `offset` sorts between them.
    pub fn text_rounding_to(self, rt: &mut Runtime, precision: Precision) -> JsResult<ToStringRoundingOptions> {
        let rounding_mode = self.choice(rt, "roundingMode")?;
        Ok(ToStringRoundingOptions { precision, rounding_mode, smallest_unit: self.choice(rt, "smallestUnit")? })
    }

    pub fn text_rounding(self, rt: &mut Runtime) -> JsResult<ToStringRoundingOptions> {
        self.digits(rt).and_then(|precision| self.text_rounding_to(rt, precision))
    }

    pub fn calendar_name(self, rt: &mut Runtime) -> JsResult<DisplayCalendar> {
        self.or_default(rt, "calendarName")
    }
}
