//! The functions that make one iterator of several.

use super::helper::{self, Helper, Sources};
use super::open_flattenable;
use crate::object::for_each_enumerable;
use crate::prelude::*;

/// <https://tc39.es/ecma262/#sec-iterator.concat>
pub fn concat(rt: &mut Runtime, call: &Call) -> JsResult {
    let mut pairs = List::new();
    for &iterable in call.args {
        expect_object(rt, iterable)?;
        let method = iterator_method(rt, iterable)?.ok_or_else(|| rt.value_is_not(iterable, "iterable"))?;
        pairs.extend(rt, &[iterable, method])?;
    }
    let pairs = rt.storage_from(&pairs).into();
    Ok(helper::create(rt, &[Value::HOLE; 2], pairs, 0, |rt, helper| {
        let pairs = helper.argument.to::<Storage>().expect("it was made above");
        loop {
            let (value, position) = (helper.sources.pull(rt, 0)?, helper.count.get() as usize);
            if value.is_some() || pairs.element(position).is_hole() {
                return Ok(value);
            }
            helper.count.update(|position| position + 2);
            let iterator = rt.call_iterator_method(pairs.element(position + 1), pairs.element(position))?;
            direct_iterator(rt, iterator).map(|record| helper.sources.set(rt, 0, record))?;
        }
    }))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

struct Zip {
    mode: Mode,
    padding: List,
    /// For `zipKeyed`.
    keys: Option<List>,
}

object_data!(Zip, padding, keys);

fn add_source(rt: &mut Runtime, sources: &mut List, iterable: Value) -> JsResult<()> {
    open_flattenable(rt, iterable, false).and_then(|record| sources.extend(rt, &[record.iterator, record.cursor]))
}

fn open_positional(
    rt: &mut Runtime,
    iterables: Value,
    padding: Value,
    sources: &mut List,
    zip: &mut Zip,
) -> JsResult<()> {
    let mut input = rt.open_iterator(iterables)?;
    while let Some(iterable) = rt.step_iterator(&mut input)? {
        if let Err(throw) = add_source(rt, sources, iterable) {
            // The input is closed last, so it goes first.
            let opened = std::mem::replace(sources, List::from_slice(rt, &[input.iterator, input.cursor]));
            return sources.extend(rt, &opened).and(Err(throw));
        }
    }
    if !padding.is_undefined() {
        let mut record = rt.open_iterator(padding)?;
        while zip.padding.len() < sources.len() / 2 {
            let Some(value) = rt.step_iterator(&mut record)? else { return Ok(()) };
            zip.padding.push(rt, value)?;
        }
        rt.close_iterator(record)?;
    }
    Ok(())
}

fn open_keyed(rt: &mut Runtime, iterables: Obj, padding: Value, sources: &mut List, zip: &mut Zip) -> JsResult<()> {
    let keys = zip.keys.insert(List::new());
    for_each_enumerable(rt, iterables, true, |rt, key| match rt.get(iterables, key)? {
        Value::UNDEFINED => Ok(()),
        iterable => keys.push(rt, key.to_value()).and_then(|()| add_source(rt, sources, iterable)),
    })?;
    let Some(padding) = padding.as_object() else { return Ok(()) };
    keys.iter().try_for_each(|&key| rt.get(padding, Key::listed(key)).and_then(|value| zip.padding.push(rt, value)))
}

/// <https://tc39.es/ecma262/#sec-iterator.zip>, <https://tc39.es/ecma262/#sec-iterator.zipkeyed>
pub fn zip<const KEYED: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let (iterables, mode) = (expect_object(rt, call.arg(0))?, read_option(rt, call.arg(1), "mode")?);
    let mode = [Mode::Shortest, Mode::Longest, Mode::Strict][choose(rt, mode, &["shortest", "longest", "strict"])?];
    let padding = if mode == Mode::Longest { read_option(rt, call.arg(1), "padding")? } else { Value::UNDEFINED };
    if !padding.is_undefined() {
        expect_object(rt, padding)?;
    }
    let (mut sources, mut zip) = (List::new(), Zip { mode, padding: List::new(), keys: None });
    let opened = match KEYED {
        true => open_keyed(rt, iterables, padding, &mut sources, &mut zip),
        false => open_positional(rt, iterables.into(), padding, &mut sources, &mut zip),
    };
    if opened.is_err() {
        Sources(rt.storage_from(&sources)).close(rt, opened)?;
    }
    let zip = rt.new_custom(None, zip).into();
    Ok(helper::create(rt, &sources, zip, sources.len() as u64 / 2, next_zipped))
}

/// <https://tc39.es/ecma262/#sec-IteratorZip>
fn next_zipped(rt: &mut Runtime, helper: &Helper) -> JsResult<Option<Value>> {
    let (zip, count) = (helper.argument.data::<Zip>().expect("it was made above"), helper.count.get() as usize);
    let (mut row, mut has_value) = (List::new(), false);
    let uneven = |rt: &mut Runtime| Err(rt.type_error("The iterators have different lengths"));
    for index in 0..count {
        let value = helper.sources.pull(rt, index)?;
        match (value, zip.mode) {
            (None, Mode::Shortest) => return Ok(None),
            (None, Mode::Strict) if index > 0 => return uneven(rt),
            (None, Mode::Strict) => {
                let is_even =
                    (1..count).try_fold(true, |is_even, other| Ok(is_even && !helper.sources.skip(rt, other)?))?;
                return if is_even { Ok(None) } else { uneven(rt) };
            }
            _ => row.push(rt, value.or(zip.padding.get(index).copied()).unwrap_or(Value::UNDEFINED))?,
        }
        has_value |= value.is_some();
    }
    let Some(keys) = &zip.keys else { return Ok(has_value.then(|| rt.array_from_list(row).into())) };
    let record = rt.new_object_with_prototype(None);
    keys.iter()
        .zip(&*row)
        .try_for_each(|(&key, &value)| rt.create_data_property_or_throw(record, Key::listed(key), value))?;
    Ok(has_value.then(|| record.into()))
}
