//! Showing values as `console.log` does. No getter runs.

use kickdown_runtime::{JsResult, Key, Kind, Obj, PrimitiveWrapper, Runtime, Value, names};

/// Objects nested deeper than this show only their class.
const MAX_DEPTH: usize = 2;
const MAX_ELEMENTS: u64 = 100;

/// Strings as they are, other values inspected, with spaces between.
pub(crate) fn format_arguments(rt: &mut Runtime, args: &[Value]) -> JsResult<String> {
    let format =
        |&value: &Value| value.as_string().map(|string| string.to_rust(rt)).map_or_else(|| inspect(rt, value), Ok);
    Ok(args.iter().map(format).collect::<JsResult<Vec<_>>>()?.join(" "))
}

pub(crate) fn inspect(rt: &mut Runtime, value: Value) -> JsResult<String> {
    show(rt, value, &[])
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n"))
}

/// `enclosing` holds the objects being shown, which the callers' frames keep alive.
fn show(rt: &mut Runtime, value: Value, enclosing: &[Obj]) -> JsResult<String> {
    let Some(object) = value.as_object() else {
        return Ok(match value.kind() {
            Some(Kind::String) => quote(&rt.describe_text(value)),
            Some(Kind::BigInt) => rt.describe_value(value) + "n",
            _ if value == Value::from(-0.0) => "-0".into(),
            _ => rt.describe_value(value),
        });
    };
    let mut text_of =
        |object, key| rt.peek(object, key).filter(|text| text.is_string()).map(|text| rt.describe_text(text));
    if let Some(stack) = text_of(object, names::STACK).filter(|_| object.kind() == Kind::Error) {
        return Ok(stack);
    } else if object.is_callable() {
        let name = text_of(object, names::NAME).filter(|name| !name.is_empty());
        return Ok(name.map_or("[Function (anonymous)]".into(), |name| format!("[Function: {name}]")));
    } else if enclosing.contains(&object) {
        return Ok("[Circular]".into());
    }
    let description = rt.describe_value(value);
    let class = description.trim_start_matches("#<").trim_end_matches('>');
    if let Some(wrapper) = value.data::<PrimitiveWrapper>() {
        return Ok(format!("[{class}: {}]", inspect(rt, wrapper.0)?));
    } else if enclosing.len() > MAX_DEPTH {
        return Ok(format!("[{class}]"));
    }

    let enclosing = [enclosing, &[object]].concat();
    let is_list = matches!(object.kind(), Kind::Array | Kind::TypedArray);
    let length = if is_list { rt.length_of(object)? } else { 0 };
    let mut parts = Vec::new();
    for index in 0..length.min(MAX_ELEMENTS) {
        parts.push(show_property(rt, object, Key::index(index as u32), &enclosing)?.unwrap_or("<empty>".into()));
    }
    parts.extend((length > MAX_ELEMENTS).then(|| format!("... {} more items", length - MAX_ELEMENTS)));
    for key in rt.own_keys(object)?.iter().map(|&key| Key::listed(key)) {
        if !(is_list && key.as_index().is_some()) && rt.is_own_enumerable(object, key)? == Some(true) {
            let shown = show_property(rt, object, key, &enclosing)?.unwrap_or_default();
            parts.push(format!("{}: {shown}", show_key(key)));
        }
    }
    let (open, close) = if is_list { ('[', ']') } else { ('{', '}') };
    let prefix = match class {
        "Object" | "Array" => String::new(),
        _ if is_list => format!("{class}({length}) "),
        _ => format!("{class} "),
    };
    Ok(if parts.is_empty() {
        format!("{prefix}{open}{close}")
    } else {
        format!("{prefix}{open} {} {close}", parts.join(", "))
    })
}

fn show_key(key: Key) -> String {
    let text = key.to_string();
    let is_identifier = text
        .chars()
        .enumerate()
        .all(|(i, c)| c.is_ascii_alphabetic() || c == '_' || c == '$' || i > 0 && c.is_ascii_digit());
    if key.as_symbol().is_some() || is_identifier && !text.is_empty() { text } else { quote(&text) }
}

fn show_property(rt: &mut Runtime, object: Obj, key: Key, enclosing: &[Obj]) -> JsResult<Option<String>> {
    let Some(property) = rt.get_own_property(object, key)? else { return Ok(None) };
    let has = |function: Option<Value>| function.is_some_and(Value::is_callable);
    Ok(Some(match (property.value, has(property.get), has(property.set)) {
        (Some(value), ..) => show(rt, value, enclosing)?,
        (None, true, true) => "[Getter/Setter]".into(),
        (None, true, false) => "[Getter]".into(),
        (None, false, _) => "[Setter]".into(),
    }))
}
