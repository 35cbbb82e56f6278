//! The system's time zone.

use super::calendar::{DAYS_PER_ERA, MS_PER_DAY};
use crate::prelude::*;
use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

pub struct Zone(TimeZone);

/// An instant that has the same offset as `time`, within the years that the database handles.
fn representative(time: i64) -> Timestamp {
    const ERA: i64 = DAYS_PER_ERA * MS_PER_DAY;
    // Before the first transition the offset is fixed, and after the last it follows the calendar.
    let time = if time > 10 * ERA { 10 * ERA + time % ERA } else { time.max(-10 * ERA) };
    Timestamp::from_second(time.div_euclid(1000)).expect("the time is within 4,400 years of the epoch")
}

fn milliseconds(offset: Offset) -> i64 {
    i64::from(offset.seconds()) * 1000
}

impl Zone {
    /// It is read on first use.
    pub fn of(rt: &mut Runtime) -> &Zone {
        crate::state::of(rt).text.zone.get_or_insert_with(|| Zone(TimeZone::try_system().unwrap_or(TimeZone::UTC)))
    }

    /// How far local time is ahead at an instant.
    pub fn offset(&self, time: i64) -> i64 {
        milliseconds(self.0.to_offset(representative(time)))
    }

    /// Its name in the IANA database.
    #[cfg(feature = "temporal")]
    pub fn identifier(&self) -> Option<&str> {
        self.0.iana_name()
    }

    pub fn name(&self, time: i64) -> String {
        match self.0.to_offset_info(representative(time)).abbreviation() {
            "UTC" => "Coordinated Universal Time".into(),
            abbreviation => abbreviation.into(),
        }
    }

    /// <https://tc39.es/ecma262/#sec-utc-t>
    pub fn to_utc(&self, local: f64) -> f64 {
        let civil = Offset::UTC.to_datetime(representative(local as i64));
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) = self.0.to_ambiguous_timestamp(civil).offset();
        local - milliseconds(offset) as f64
    }
}
