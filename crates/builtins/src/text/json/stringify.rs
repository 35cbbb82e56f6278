//! `JSON.stringify`.

use super::scan::{Unit, plain_length};
use super::{RawJson, enumerable_keys};
use crate::prelude::*;
use crate::text::string::unicode::code_point_at;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Cycles are sought by a scan among this many ancestors, and in a set among the rest.
const SCANNED_DEPTH: usize = 32;

struct Writer<'a> {
    rt: &'a mut Runtime,
    out: StringBuilder,
    replacer: Option<Value>,
    /// The only keys to write.
    allowed: Option<&'a [Value]>,
    gap: Units<'a>,
    /// The open containers, which the frames that write them keep alive.
    ancestors: SmallVec<[Obj; SCANNED_DEPTH]>,
    deep_ancestors: FxHashSet<Obj>,
}

/// <https://tc39.es/ecma262/#sec-json.stringify>
pub fn stringify(rt: &mut Runtime, call: &Call) -> JsResult {
    let replacer = Some(call.arg(1)).filter(|replacer| replacer.is_callable());
    let allowed = match call.arg(1).as_object() {
        Some(list) if replacer.is_none() && rt.is_array(list.into())? => Some(allowed_keys(rt, list)?),
        _ => None,
    };
    let space = unwrap_text_or_number(rt, call.arg(2))?;
    let gap = match (space.as_string(), space.as_number()) {
        (Some(text), _) => text.units(rt).slice(0..text.len().min(10)),
        (_, count) => Units::Latin1(&[b' '; 10][..(count.unwrap_or(0.0) as usize).min(10)]),
    };
    let key = rt.string_to_key(JsString::EMPTY);
    let holder = replacer.map_or(Value::UNDEFINED, |_| rt.new_record(&[(key, call.arg(0))]).into());
    let (out, ancestors, deep_ancestors) = (StringBuilder::new(rt, 256), SmallVec::new(), FxHashSet::default());
    let mut writer = Writer { rt, out, replacer, allowed: allowed.as_deref(), gap, ancestors, deep_ancestors };
    let Some(value) = writer.resolve(holder, key, call.arg(0))? else { return Ok(Value::UNDEFINED) };
    writer.value(value)?;
    writer.out.finish(writer.rt).map(Value::from)
}

fn wrapped(value: Value) -> Option<Value> {
    value.data::<PrimitiveWrapper>().map(|wrapper| wrapper.0)
}

fn unwrap_text_or_number(rt: &mut Runtime, value: Value) -> JsResult {
    match wrapped(value) {
        Some(primitive) if primitive.is_number() => rt.to_number(value).map(Value::from),
        Some(primitive) if primitive.is_string() => rt.to_string(value).map(Value::from),
        _ => Ok(value),
    }
}

fn allowed_keys(rt: &mut Runtime, list: Obj) -> JsResult<List> {
    let (mut keys, mut seen) = (List::new(), FxHashSet::default());
    for index in 0..rt.length_of(list)? {
        rt.check_stack()?;
        let item = rt.get_index(list, index)?;
        let primitive = wrapped(item).unwrap_or(item);
        if primitive.is_string() || primitive.is_number() {
            let name = rt.to_string(item)?;
            let key = rt.string_to_key(name);
            if seen.insert(key) {
                keys.push(rt, key.to_value())?;
            }
        }
    }
    Ok(keys)
}

/// <https://tc39.es/ecma262/#sec-quotejsonstring>
#[inline]
fn quote<U: Unit>(out: &mut StringBuilder, mut text: &[U]) {
    out.push(b'"'.into());
    loop {
        let (plain, rest) = text.split_at(plain_length(text, true));
        out.push_units(U::units(plain));
        if rest.is_empty() {
            return out.push(b'"'.into());
        }
        text = &rest[escape(out, U::units(rest))..];
    }
}

/// Writes the first code point, and gives its length.
fn escape(out: &mut StringBuilder, text: Units) -> usize {
    let code = code_point_at(text, 0);
    match code {
        0x10000.. => out.push_units(text.slice(0..2)),
        0x22 | 0x5c => out.push_units(Units::Latin1(&[b'\\', code as u8])),
        8..=10 | 12 | 13 => out.push_units(Units::Latin1(&[b'\\', b"btn fr"[code as usize - 8]])),
        _ => out.push_str(&format!("\\u{code:04x}")),
    }
    1 + usize::from(code > 0xffff)
}

impl Writer<'_> {
    /// <https://tc39.es/ecma262/#sec-serializejsonproperty>, up to the writing. Gives `None` for what is left out.
    #[inline(always)]
    fn resolve(&mut self, holder: Value, key: Key, value: Value) -> JsResult<Option<Value>> {
        if self.replacer.is_none() && (value.is_number() || value.is_string()) {
            return Ok(Some(value));
        }
        self.resolve_by_script(holder, key, value)
    }

    #[inline]
    fn resolve_by_script(&mut self, holder: Value, key: Key, mut value: Value) -> JsResult<Option<Value>> {
        if value.kind().is_some_and(|kind| kind >= Kind::FIRST_OBJECT || kind == Kind::BigInt) {
            let method = self.rt.get_cached(value, names::TO_JSON)?;
            if method.is_callable() {
                let key = self.rt.key_to_script(key);
                value = self.rt.call(method, value, &[key])?;
            }
        }
        if let Some(replacer) = self.replacer {
            let key = self.rt.key_to_script(key);
            value = self.rt.call(replacer, holder, &[key, value])?;
        }
        Ok((!value.is_undefined() && !value.is_callable() && value.as_symbol().is_none()).then_some(value))
    }

    #[inline]
    fn ascii(&mut self, text: &str) {
        self.out.push_units(Units::Latin1(text.as_bytes()));
    }

    #[inline]
    fn string(&mut self, string: Str) {
        with_units!(string.units(self.rt), |units| quote(&mut self.out, units));
    }

    #[inline]
    fn value(&mut self, value: Value) -> JsResult<()> {
        if let Some(string) = value.as_string() {
            self.string(string);
        } else if let Some(object) = value.as_object() {
            return self.object(object);
        } else if let Some(int) = value.as_exact_int() {
            self.ascii(itoa::Buffer::new().format(int));
        } else if let Some(number) = value.as_number().filter(|number| number.is_finite()) {
            self.ascii(ryu_js::Buffer::new().format_finite(number));
        } else if value.is_cell() {
            return Err(self.rt.type_error("Do not know how to serialize a BigInt"));
        } else {
            match value.as_bool() {
                Some(true) => self.ascii("true"),
                Some(false) => self.ascii("false"),
                None => self.ascii("null"),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn object(&mut self, object: Obj) -> JsResult<()> {
        let value = Value::from(object);
        if let Some(raw) = value.data::<RawJson>() {
            self.out.push_string(self.rt, raw.0);
            return Ok(());
        } else if let Some(primitive) = wrapped(value).filter(|primitive| primitive.as_symbol().is_none()) {
            let converted = unwrap_text_or_number(self.rt, value)?;
            return self.value(if converted.is_object() { primitive } else { converted });
        }
        self.rt.check_stack()?;
        let (is_array, is_deep) = (self.rt.is_array(value)?, self.ancestors.len() >= SCANNED_DEPTH);
        let is_near = self.ancestors.iter().take(SCANNED_DEPTH).any(|&ancestor| ancestor == object);
        if is_near || is_deep && !self.deep_ancestors.insert(object) {
            return Err(self.rt.type_error("Converting circular structure to JSON"));
        }
        self.ancestors.push(object);
        self.out.push(if is_array { b'[' } else { b'{' }.into());
        let is_empty = if is_array { self.elements(object)? } else { self.members(object)? };
        self.ancestors.pop();
        if is_deep {
            self.deep_ancestors.remove(&object);
        }
        if !is_empty && !self.gap.is_empty() {
            self.new_line();
        }
        self.out.push(if is_array { b']' } else { b'}' }.into());
        Ok(())
    }

    fn new_line(&mut self) {
        self.out.push(b'\n'.into());
        (0..self.ancestors.len()).for_each(|_| self.out.push_units(self.gap));
    }

    #[inline(always)]
    fn start_item(&mut self, is_first: bool) -> JsResult<()> {
        if self.out.is_too_long() {
            return Err(self.rt.string_too_long());
        } else if !is_first {
            self.out.push(b','.into());
        }
        if !self.gap.is_empty() {
            self.new_line();
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonarray>. Gives whether there were none.
    fn elements(&mut self, array: Obj) -> JsResult<bool> {
        let length = self.rt.length_of(array)?;
        if length > JsString::MAX_LENGTH as u64 / 2 {
            return Err(self.rt.string_too_long());
        }
        for index in 0..length {
            self.rt.check_stack()?;
            self.start_item(index == 0)?;
            let (key, element) = (self.rt.index_key(index), self.rt.get_index(array, index)?);
            let element = self.resolve(array.into(), key, element)?;
            self.value(element.unwrap_or(Value::NULL))?;
        }
        Ok(length == 0)
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonobject>. Gives whether there were none.
    fn members(&mut self, object: Obj) -> JsResult<bool> {
        let mut is_empty = true;
        if let Some(keys) = self.rt.own_key_list(object)?.filter(|_| self.allowed.is_none()) {
            for index in 0.. {
                let Some((key, value)) = self.rt.listed_entry(object, keys, index)? else { break };
                self.member(object, key, value, &mut is_empty)?;
            }
            return Ok(is_empty);
        }
        let own = if self.allowed.is_some() { List::new() } else { enumerable_keys(self.rt, object)? };
        for key in self.allowed.unwrap_or(&own).iter().map(|&key| Key::listed(key)) {
            let value = self.rt.get(object, key)?;
            self.member(object, key, value, &mut is_empty)?;
        }
        Ok(is_empty)
    }

    #[inline]
    fn member(&mut self, object: Obj, key: Key, value: Value, is_first: &mut bool) -> JsResult<()> {
        let Some(value) = self.resolve(object.into(), key, value)? else { return Ok(()) };
        self.start_item(std::mem::take(is_first))?;
        let name = key.as_name().unwrap_or_else(|| self.rt.primitive_to_string(key.to_value()));
        self.string(name);
        self.out.push(b':'.into());
        if !self.gap.is_empty() {
            self.out.push(b' '.into());
        }
        self.value(value)
    }
}
