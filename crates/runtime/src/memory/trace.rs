//! What each kind of cell points to.

use crate::object::SparseElements;
use crate::{
    AccessorPair, ArrayObject, BigInt, BoundFunction, Closure, Code, Context, Field, Gc, JsString, Key, Kind, List,
    NativeFunction, Obj, Object, ShapeId, Storage, Symbol, TypedArray, Value,
};
use kickdown_heap::{CellPointer, Header, Marker};
use std::cell::{Cell, RefCell};
use std::ops::Range;

/// Something that holds values.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer);
}

pub struct Tracer {
    pub(super) marker: Marker,
    /// A flag for each shape. Empty in a young collection, in which shapes do not die.
    pub(super) shape_marks: Vec<bool>,
    pub(super) pending_shapes: Vec<ShapeId>,
    /// Code with optimized versions, whose constants the compiler's side traces.
    pub(super) pending_code: Vec<Gc<Code>>,
    /// The storages of weak pairs that a full collection has reached.
    pub(super) weak_pairs: Vec<Gc<Storage>>,
    pub(super) outside_bytes: usize,
}

impl Tracer {
    pub(super) fn new(marker: Marker, shape_count: usize) -> Tracer {
        let shape_marks = vec![false; shape_count];
        Tracer {
            marker,
            shape_marks,
            pending_shapes: Vec::new(),
            pending_code: Vec::new(),
            weak_pairs: Vec::new(),
            outside_bytes: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        !self.shape_marks.is_empty()
    }

    #[inline]
    pub fn shape(&mut self, shape: ShapeId) {
        if let Some(mark @ false) = self.shape_marks.get_mut(shape.index()) {
            *mark = true;
            self.pending_shapes.push(shape);
        }
    }

    pub fn is_shape_marked(&self, shape: ShapeId) -> bool {
        self.shape_marks.get(shape.index()) != Some(&false)
    }

    /// Counts memory outside the heap that the cell being traced holds.
    pub fn outside_bytes(&mut self, bytes: usize) {
        self.outside_bytes += bytes;
    }

    /// Traces the values among a cell's bytes, which are values from `start` on.
    #[inline]
    fn values(&mut self, cell: CellPointer, start: usize, range: Range<usize>) {
        let start = start.max(range.start);
        // SAFETY: the range lies in the cell, and holds values.
        unsafe { std::slice::from_raw_parts(cell.byte_add(start).cast::<Value>().as_ptr(), (range.end - start) / 8) }
            .trace(self);
    }

    /// Traces a cell. `range` is all of its bytes, or for a cell with cards some of them.
    #[inline]
    pub(super) fn contents(&mut self, cell: CellPointer, range: Range<usize>) {
        // SAFETY: the cell is live, and each arm uses the layout of its kind.
        unsafe {
            let any = Gc::<Header>::from_cell(cell);
            if let Some(object) = any.to::<Object>() {
                self.shape(object.shape());
                if object.slots() != Object::NO_SLOTS {
                    self.marker.visit(object.slots().cell());
                }
            }
            match any.kind() {
                Kind::Object => self.values(cell, size_of::<Object>(), range),
                Kind::Values if self.is_full() && any.has(Storage::WEAK_PAIRS) => self.weak_pairs.push(any.cast()),
                Kind::Values => self.values(cell, size_of::<Storage>(), range),
                Kind::Array => any.cast::<ArrayObject>().storage().trace(self),
                Kind::Arguments => any.cast::<crate::ArgumentsObject>().get().trace(self),
                Kind::Context => {
                    self.shape(any.cast::<Context>().shape());
                    self.values(cell, size_of::<Header>(), range);
                }
                Kind::KeyList => {
                    self.shape(crate::iteration::key_list_shape(any.cast()));
                    self.values(cell, size_of::<Storage>(), range);
                }
                Kind::String => any.cast::<JsString>().trace_parts(self),
                Kind::Symbol => any.cast::<Symbol>().description().trace(self),
                Kind::BigInt => self.outside_bytes(any.cast::<BigInt>().outside_bytes()),
                Kind::StringBuffer | Kind::Doubles | Kind::Error => {}
                Kind::SparseElements => any.cast::<SparseElements>().get().trace(self),
                Kind::AccessorPair => {
                    [any.cast::<AccessorPair>().getter, any.cast::<AccessorPair>().setter].trace(self)
                }
                Kind::Code => {
                    let code = any.cast::<Code>();
                    code.get().trace(self);
                    if self.is_full() && code.was_compiled.get() {
                        self.pending_code.push(code);
                    }
                }
                Kind::TypedArray => any.cast::<TypedArray>().buffer.trace(self),
                Kind::StringWrapper | Kind::Custom | Kind::Exotic | Kind::CallableExotic => {
                    let object: Obj = any.cast();
                    (object.class().expect("the kind has a class").trace)(object, self);
                }
                Kind::Closure => {
                    any.cast::<Closure>().code.trace(self);
                    any.cast::<Closure>().context.trace(self);
                }
                Kind::Native => any.cast::<NativeFunction>().data.trace(self),
                Kind::Bound => any.cast::<BoundFunction>().get().trace(self),
            }
        }
    }
}

impl Trace for Value {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(cell) = self.as_cell() {
            // SAFETY: a value points to the start of a live cell, never to a view.
            unsafe { tracer.marker.visit(cell.cell()) };
        }
    }
}

impl<T> Trace for Gc<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: the cell is live, and a view is traced as its whole cell.
        unsafe {
            let is_storage = size_of::<T>() == size_of::<Storage>() && self.to::<Storage>().is_some();
            tracer.marker.visit(if is_storage { self.cast::<Storage>().whole().cell() } else { self.cell() });
        }
    }
}

impl Trace for Key {
    fn trace(&self, tracer: &mut Tracer) {
        self.to_value().trace(tracer);
    }
}

impl Trace for List {
    fn trace(&self, tracer: &mut Tracer) {
        self.storage.trace(tracer);
    }
}

impl<T: Trace> Trace for [T] {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<T: Trace> Trace for Option<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.as_slice().trace(tracer);
    }
}

impl<T: Trace + Copy> Trace for Field<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.get().trace(tracer);
    }
}

impl<T: Trace + Copy> Trace for Cell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.get().trace(tracer);
    }
}

impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.borrow().trace(tracer);
    }
}
