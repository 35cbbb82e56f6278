//! Making the objects, arrays and contexts that a function's code describes.

use crate::shape::RootKey;
use crate::{
    ArrayObject, Attributes, Builtin, Code, Context, Gc, JsResult, Key, List, Obj, Object, Representation, Runtime,
    ShapeId, Slot, Value,
};
use std::cell::{Cell, RefCell};

/// An object literal's final shape, which its objects get in one step.
pub struct ObjectLiteral {
    shape: Cell<ShapeId>,
    /// Those of its fields when last checked. They may have widened since.
    representations: RefCell<Box<[Representation]>>,
}

impl Default for ObjectLiteral {
    fn default() -> ObjectLiteral {
        ObjectLiteral { shape: Cell::new(ShapeId::NONE), representations: RefCell::default() }
    }
}

impl ObjectLiteral {
    /// [`ShapeId::NONE`] before the first run.
    pub fn shape(&self) -> ShapeId {
        self.shape.get()
    }

    /// The inline slots of a literal with this many values.
    pub fn capacity(count: usize) -> usize {
        if count == 0 { Object::DEFAULT_CAPACITY.into() } else { count }
    }
}

impl Runtime {
    #[inline]
    pub fn new_object_literal(&mut self, code: Gc<Code>, index: u32, values: &[Value]) -> Obj {
        let literal = &code.get().linked().object_literals[index as usize];
        loop {
            if literal.shape() != ShapeId::NONE {
                let object = self.allocate_object(literal.shape(), ObjectLiteral::capacity(values.len()));
                let representations = literal.representations.borrow();
                let fits = values.iter().zip(&**representations).zip(0..).all(|((&value, representation), index)| {
                    representation
                        .encode(value)
                        .map(|value| object.slot(Slot::inline(index)).set_without_barrier(value))
                        .is_some()
                });
                if fits {
                    return object;
                }
            }
            self.prepare_object_literal(code, index, values);
        }
    }

    #[cold]
    fn prepare_object_literal(&mut self, code: Gc<Code>, index: u32, values: &[Value]) {
        let (linked, prototype) = (code.get().linked(), self.builtin(Builtin::ObjectPrototype));
        let root = self.root_shape(Some(prototype), RootKey::Sized(ObjectLiteral::capacity(values.len()) as u8));
        let keys =
            linked.bytecode.object_literals[index as usize].iter().map(|&key| linked.constants.element(key as usize));
        let add = |shape, (key, &value)| self.transition(shape, Key::listed(key), Attributes::DEFAULT, value);
        let (shape, literal) = (keys.zip(values).fold(root, add), &linked.object_literals[index as usize]);
        literal.shape.set(shape);
        literal
            .representations
            .replace(self.shapes[shape].properties().iter().map(|field| field.representation).collect());
    }

    /// The runtime's number for an allocation site.
    #[inline]
    pub fn array_site(&mut self, site: &Cell<u32>) -> u32 {
        if site.get() == 0 {
            site.set(self.array_sites.add());
        }
        site.get()
    }

    /// The array whose elements the copies of a constant array share, in the kind that `site` has learned.
    pub fn constant_array_template(&mut self, code: Gc<Code>, index: u32, site: u32) -> JsResult<Gc<ArrayObject>> {
        let linked = code.get().linked();
        let cached = &linked.templates[index as usize];
        if let Some(template) =
            cached.get().to::<ArrayObject>().filter(|known| known.elements_kind() == self.array_sites.kind(site))
        {
            return Ok(template);
        }
        let mut values = List::new();
        for constant in &linked.bytecode.constant_arrays[index as usize] {
            let value = self.constant_value(constant);
            values.push(self, value)?;
        }
        let template = self.new_array_at(site, &values);
        cached.set(template.into());
        self.tenure(template.into());
        Ok(template)
    }

    pub fn new_constant_array(&mut self, code: Gc<Code>, index: u32, site: u32) -> JsResult {
        let site = self.array_site(&code.linked().array_sites[site as usize]);
        let template = self.constant_array_template(code, index, site)?;
        let array = self.allocate_array(template.elements_kind(), template.storage(), template.length() as usize, site);
        array.header().insert(Object::COPY_ON_WRITE);
        Ok(array.into())
    }

    pub fn new_regexp_literal(&mut self, code: Gc<Code>, index: u32) -> JsResult {
        let linked = code.get().linked();
        let cached = &linked.templates[linked.bytecode.constant_arrays.len() + index as usize];
        if cached.get().is_hole() {
            let literal = &linked.bytecode.regexps[index as usize];
            let pattern = self.intern_text(&literal.pattern);
            cached.set((self.library.compile_regexp)(self, pattern, &literal.flags)?);
            self.tenure(cached.get());
        }
        Ok((self.library.instantiate_regexp)(self, cached.get()).into())
    }

    #[inline]
    pub fn scope_shape(&mut self, code: Gc<Code>, layout: u32) -> ShapeId {
        let shape = &code.get().linked().scope_shapes[layout as usize];
        if shape.get() == ShapeId::NONE {
            shape.set(self.new_scope_shape());
        }
        shape.get()
    }

    #[inline]
    pub fn new_scope(&mut self, code: Gc<Code>, layout: u32, parent: Value) -> Gc<Context> {
        let shape = self.scope_shape(code, layout);
        self.new_context(shape, parent, code.linked().bytecode.contexts[layout as usize])
    }

    /// Adds a value, or the hole, to an array under construction.
    #[inline]
    pub fn append(&mut self, array: Gc<ArrayObject>, value: Value) -> JsResult<()> {
        if array.length() as usize >= crate::Storage::MAX_CAPACITY {
            return Err(self.range_error("Invalid array length"));
        }
        match value {
            Value::HOLE => array.splice(self, array.length() as usize, 0, &[value]),
            _ => array.push(self, value),
        }
        Ok(())
    }
}
