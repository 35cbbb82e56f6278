//! `JSON.parse` with a reviver, which is shown the source text of each primitive.

use super::enumerable_keys;
use super::parse::Listener;
use crate::prelude::*;
use std::ops::Range;

/// <https://tc39.es/ecma262/#sec-json-parse-record>
struct Record {
    /// The bits of its key, if it is a member of an object.
    key: u64,
    /// An index into the list of parsed values.
    value: usize,
    source: Range<usize>,
    /// A range of records. An object's are sorted by key.
    members: Range<usize>,
}

/// Flat, so that dropping it does not recurse.
#[derive(Default)]
struct Recorder {
    /// Every value and key, to be kept alive.
    values: Vec<Value>,
    records: Vec<Record>,
    /// The members so far of the open containers; and for each of those where they start, and its own key.
    pending: Vec<Record>,
    open: Vec<(usize, u64)>,
    key: u64,
}

impl Listener for Recorder {
    fn key(&mut self, key: Key) {
        self.values.push(key.to_value());
        self.key = key.bits();
    }

    fn open(&mut self) {
        self.open.push((self.pending.len(), std::mem::take(&mut self.key)));
    }

    fn value(&mut self, value: Value, source: Range<usize>) {
        let start = self.records.len();
        if let Some((first, key)) = self.open.pop_if(|_| value.is_object()) {
            self.records.extend(self.pending.drain(first..));
            self.records[start..].sort_by_key(|member| member.key);
            self.key = key;
        }
        self.pending.push(Record {
            key: self.key,
            value: self.values.len(),
            source,
            members: start..self.records.len(),
        });
        self.values.push(value);
    }
}

struct Reviver<'a> {
    function: Value,
    text: Str,
    values: List,
    records: &'a [Record],
}

pub fn parse(rt: &mut Runtime, text: Str, function: Value) -> JsResult {
    let (mut recorder, mut values) = (Recorder::default(), List::new());
    let value = super::parse::parse(rt, text, &mut recorder)?;
    rt.without_collecting(|rt| values.extend(rt, &recorder.values))?;
    let key = rt.string_to_key(JsString::EMPTY);
    let root = rt.new_record(&[(key, value)]);
    Reviver { function, text, values, records: &recorder.records }.revive(rt, root, key, recorder.pending.last())
}

impl Reviver<'_> {
    /// <https://tc39.es/ecma262/#sec-internalizejsonproperty>
    fn revive(&self, rt: &mut Runtime, holder: Obj, key: Key, record: Option<&Record>) -> JsResult {
        rt.check_stack()?;
        let value = rt.get(holder, key)?;
        let record = record.filter(|record| rt.same_value(self.values[record.value], value));
        let members = record.map_or(&[][..], |record| &self.records[record.members.clone()]);
        match value.as_object() {
            Some(array) if rt.is_array(value)? => {
                for index in 0..rt.length_of(array)? {
                    let key = rt.index_key(index);
                    self.revive_member(rt, array, key, members.get(index as usize))?;
                }
            }
            Some(object) => {
                for key in enumerable_keys(rt, object)?.iter().map(|&key| Key::listed(key)) {
                    // Of members with one key, the last counts.
                    let member = members[..members.partition_point(|member| member.key <= key.bits())].last();
                    self.revive_member(rt, object, key, member.filter(|member| member.key == key.bits()))?;
                }
            }
            None => {}
        }
        let source = record.filter(|_| !value.is_object()).map(|record| &record.source);
        let field = source.map(|at| (names::SOURCE, rt.substring(self.text, at.start, at.end).into()));
        let args = [rt.key_to_script(key), value, rt.new_record(field.as_slice()).into()];
        rt.call(self.function, holder.into(), &args)
    }

    fn revive_member(&self, rt: &mut Runtime, holder: Obj, key: Key, record: Option<&Record>) -> JsResult<()> {
        let value = self.revive(rt, holder, key, record)?;
        if value.is_undefined() { rt.delete(holder, key) } else { rt.create_data_property(holder, key, value) }
            .map(drop)
    }
}
