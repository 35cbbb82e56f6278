//! <https://tc39.es/ecma262/#sec-module-namespace-exotic-objects>

use super::*;
use std::cell::OnceCell;

struct Namespace {
    module: Module,
    /// Made on first use, since namespaces may export each other.
    exports: OnceCell<Exports>,
}

struct Exports {
    /// In code unit order.
    keys: List,
    cells: HashMap<u64, Gc<Context>>,
}

impl Trace for Namespace {
    fn trace(&self, tracer: &mut Tracer) {
        self.exports.get().into_iter().for_each(|exports| exports.keys.trace(tracer));
    }
}

impl ObjectData for Namespace {
    const EXOTIC: Option<&'static ExoticMethods> = Some(&ExoticMethods {
        get_prototype_of: |_, _| Ok(None),
        set_prototype_of: |_, _, prototype| Ok(prototype.is_none()),
        is_extensible: |_, _| Ok(false),
        prevent_extensions: |_, _| Ok(true),
        get_own_property,
        define_own_property,
        has_property,
        get: |rt, object, key, _| {
            Ok(get_own_property(rt, object, key)?.and_then(|found| found.value).unwrap_or(Value::UNDEFINED))
        },
        set: |_, _, _, _, _| Ok(false),
        delete: |rt, object, key| Ok(!has_property(rt, object, key)?),
        own_keys,
        call: |rt, object, _, _| Err(rt.value_is_not(object.into(), "a function")),
        construct: |rt, object, _, _| Err(rt.value_is_not(object.into(), "a constructor")),
        is_constructor: |_| false,
        is_array: |_, _| Ok(false),
        binding: |object, key| object.to::<Custom<Namespace>>()?.exports.get()?.cells.get(&key.bits()).copied(),
        function_realm: |rt, _| Ok(rt.realm()),
    });
}

/// The cell that holds a module's namespace object.
pub(super) fn cell(rt: &mut Runtime, module: Module) -> Gc<Context> {
    module.namespace.get().unwrap_or_else(|| {
        let namespace = rt.new_custom(None, Namespace { module, exports: OnceCell::new() });
        rt.make_unique(namespace.object());
        let cell = rt.new_binding_cell(namespace.into());
        module.namespace.set(rt, module, Some(cell));
        cell
    })
}

fn units(text: &Text) -> Units<'_> {
    match text {
        Text::Latin1(bytes) => Units::Latin1(bytes),
        Text::Utf16(units) => Units::Utf16(units),
    }
}

fn exports<'a>(rt: &mut Runtime, object: Obj) -> JsResult<&'a Exports> {
    let namespace = object.to::<Custom<Namespace>>().expect("only a namespace has these methods");
    if let Some(exports) = namespace.get().exports.get() {
        return Ok(exports);
    }
    let mut names = Vec::from_iter(link::candidate_names(namespace.module));
    names.sort_unstable_by(|a, b| units(a).compare(units(b)));
    let mut exports = Exports { keys: List::new(), cells: HashMap::new() };
    for name in names {
        if let Ok(cell) = link::resolve_export(rt, namespace.module, name) {
            let key = rt.units_to_key(units(name));
            exports.keys.push(rt, key.to_value())?;
            exports.cells.insert(key.bits(), cell);
        }
    }
    let exports = namespace.get().exports.get_or_init(|| exports);
    rt.barrier_whole(namespace);
    Ok(exports)
}

fn get_own_property(rt: &mut Runtime, object: Obj, key: Key) -> JsResult<Option<Descriptor>> {
    if key == names::SYMBOL_TO_STRING_TAG {
        return Ok(Some(Descriptor::new(rt.new_string("Module").into(), Attributes::NONE)));
    }
    match exports(rt, object)?.cells.get(&key.bits()).map(|cell| cell.slot(0)) {
        Some(Value::HOLE) => Err(rt.uninitialized_binding(key.to_value())),
        value => Ok(value.map(|value| Descriptor::new(value, Attributes::WRITABLE | Attributes::ENUMERABLE))),
    }
}

fn define_own_property(rt: &mut Runtime, object: Obj, key: Key, new: &Descriptor) -> JsResult<bool> {
    let Some(current) = get_own_property(rt, object, key)? else { return Ok(false) };
    // Even a writable export cannot change through its namespace.
    let frozen = Descriptor { writable: Some(false), ..current };
    Ok(new.writable.is_none_or(|writable| Some(writable) == current.writable)
        && rt.is_compatible_descriptor(&Descriptor { writable: new.writable.map(|_| false), ..*new }, &frozen))
}

fn has_property(rt: &mut Runtime, object: Obj, key: Key) -> JsResult<bool> {
    Ok(key == names::SYMBOL_TO_STRING_TAG || exports(rt, object)?.cells.contains_key(&key.bits()))
}

fn own_keys(rt: &mut Runtime, object: Obj) -> JsResult<List> {
    let exports = exports(rt, object)?;
    let mut keys = List::from_slice(rt, &exports.keys);
    keys.push(rt, names::SYMBOL_TO_STRING_TAG.to_value())?;
    Ok(keys)
}
