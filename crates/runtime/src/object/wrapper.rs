//! Objects that wrap a primitive.

use crate::{Attributes, Builtin, JsResult, Kind, Obj, ObjectData, Runtime, ShapeId, Trace, Tracer, Value, names};

pub struct PrimitiveWrapper(pub Value);

impl ObjectData for PrimitiveWrapper {}

impl Trace for PrimitiveWrapper {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl Runtime {
    pub fn wrap_primitive(&mut self, value: Value, prototype: Obj) -> Obj {
        let kind = if value.is_string() { Kind::StringWrapper } else { Kind::Custom };
        let wrapper = self.new_custom_of_kind(Some(prototype), kind, PrimitiveWrapper(value)).object();
        if let Some(string) = value.as_string() {
            self.init_property(wrapper, names::LENGTH, string.len().into(), Attributes::NONE);
        }
        wrapper
    }

    /// Where the lookup of a property of a primitive with this shape starts.
    pub fn primitive_prototype(&mut self, shape: ShapeId) -> Option<Obj> {
        Some(self.builtin(match shape {
            ShapeId::STRING => Builtin::StringPrototype,
            ShapeId::SYMBOL => Builtin::SymbolPrototype,
            ShapeId::BIGINT => Builtin::BigIntPrototype,
            ShapeId::NUMBER => Builtin::NumberPrototype,
            ShapeId::BOOLEAN => Builtin::BooleanPrototype,
            _ => return None,
        }))
    }

    /// <https://tc39.es/ecma262/#sec-toobject>
    #[inline]
    pub fn to_object(&mut self, value: Value) -> JsResult<Obj> {
        if let Some(object) = value.as_object() {
            return Ok(object);
        }
        match self.primitive_prototype(ShapeId::of(value)) {
            Some(prototype) => Ok(self.wrap_primitive(value, prototype)),
            None => Err(self.type_error("Cannot convert undefined or null to object")),
        }
    }
}
