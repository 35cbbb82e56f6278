//! What optimized code and caches take for granted, and telling them when it stops being true.

use crate::{Builtin, Code, ElementsKind, Gc, Key, Runtime, ShapeId, Tracer, names};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Names one compilation of a function. Ids are never reused.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CompilationId(pub u64);

/// A fact about the whole runtime that is true until some script does something unusual.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Protector {
    /// No array, arguments object or string inherits an indexed property, so a hole reads as `undefined` and can be
    /// filled directly.
    NoInheritedElements,
    /// No other object does either.
    NoPrototypeElements,
    /// Arrays and typed arrays iterate as the built-ins say.
    ArrayIteration,
    /// Array methods make plain arrays.
    ArraySpecies,
    /// `then` makes plain promises.
    PromiseSpecies,
    NoDetachedBuffers,
    /// What the methods of regular expressions look up on their prototype is as the built-ins say.
    RegExpMethods,
}

impl Protector {
    /// The protector for the holes among elements of this kind.
    #[inline]
    pub fn for_holes(kind: ElementsKind) -> Protector {
        if kind.is_array() { Protector::NoInheritedElements } else { Protector::NoPrototypeElements }
    }

    /// The protector that a change to a built-in's property breaks. With no key, any property may have changed.
    fn guarding(builtin: Builtin, key: Option<Key>) -> impl Iterator<Item = Protector> {
        let guarded = [
            (Builtin::ArrayPrototype, names::SYMBOL_ITERATOR, Protector::ArrayIteration),
            (Builtin::TypedArrayPrototype, names::SYMBOL_ITERATOR, Protector::ArrayIteration),
            (Builtin::ArrayIteratorPrototype, names::NEXT, Protector::ArrayIteration),
            (Builtin::ArrayIteratorPrototype, names::RETURN, Protector::ArrayIteration),
            (Builtin::IteratorPrototype, names::RETURN, Protector::ArrayIteration),
            (Builtin::ObjectPrototype, names::RETURN, Protector::ArrayIteration),
            (Builtin::ArrayPrototype, names::CONSTRUCTOR, Protector::ArraySpecies),
            (Builtin::Array, names::SYMBOL_SPECIES, Protector::ArraySpecies),
            (Builtin::PromisePrototype, names::CONSTRUCTOR, Protector::PromiseSpecies),
            (Builtin::Promise, names::SYMBOL_SPECIES, Protector::PromiseSpecies),
        ];
        let builtin = if builtin.is_typed_array_prototype() { Builtin::TypedArrayPrototype } else { builtin };
        let applies = move |&(owner, name, _): &_| owner == builtin && key.is_none_or(|key| key == name);
        let affects_regexps = match builtin {
            Builtin::RegExp => key.is_none_or(|key| key == names::SYMBOL_SPECIES),
            Builtin::RegExpPrototype => key.is_none_or(|key| REGEXP_KEYS.contains(&key)),
            _ => false,
        };
        let regexps = affects_regexps.then_some(Protector::RegExpMethods);
        guarded.into_iter().filter(applies).map(|(_, _, protector)| protector).chain(regexps)
    }
}

const REGEXP_KEYS: [Key; 16] = [
    names::CONSTRUCTOR,
    names::EXEC,
    names::FLAGS,
    names::HAS_INDICES,
    names::GLOBAL,
    names::IGNORE_CASE,
    names::MULTILINE,
    names::DOT_ALL,
    names::UNICODE,
    names::UNICODE_SETS,
    names::STICKY,
    names::SYMBOL_MATCH,
    names::SYMBOL_MATCH_ALL,
    names::SYMBOL_REPLACE,
    names::SYMBOL_SEARCH,
    names::SYMBOL_SPLIT,
];

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Assumption {
    /// The shape has or lacks this key as it does now, with the same attributes, slot and representation.
    Property(ShapeId, Key),
    /// No object of the shape has had this field overwritten.
    ConstantField(ShapeId, Key),
    /// A unique shape keeps its prototype and its integrity.
    Layout(ShapeId),
    /// The owner of a unique shape keeps its out-of-line slots where they are.
    SlotsStorage(ShapeId),
    /// No object leaves the shape.
    Stable(ShapeId),
    /// No context of the scope has had this slot reassigned.
    ConstantSlot(ShapeId, u32),
    /// The function has had only one closure.
    SingleClosure(Gc<Code>),
    /// The allocation site keeps its elements kind.
    ArraySite(u32),
    Protector(Protector),
}

impl Assumption {
    pub fn name(self) -> &'static str {
        match self {
            Assumption::Property(..) => "Property",
            Assumption::ConstantField(..) => "ConstantField",
            Assumption::Layout(_) => "Layout",
            Assumption::SlotsStorage(_) => "SlotsStorage",
            Assumption::Stable(_) => "Stable",
            Assumption::ConstantSlot(..) => "ConstantSlot",
            Assumption::SingleClosure(_) => "SingleClosure",
            Assumption::ArraySite(_) => "ArraySite",
            Assumption::Protector(_) => "Protector",
        }
    }

    pub fn shape(self) -> Option<ShapeId> {
        match self {
            Assumption::Property(shape, _)
            | Assumption::ConstantField(shape, _)
            | Assumption::Layout(shape)
            | Assumption::SlotsStorage(shape)
            | Assumption::Stable(shape)
            | Assumption::ConstantSlot(shape, _) => Some(shape),
            Assumption::SingleClosure(_) | Assumption::ArraySite(_) | Assumption::Protector(_) => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Assumptions {
    dependents: FxHashMap<Assumption, SmallVec<[CompilationId; 2]>>,
    broken_protectors: u32,
}

impl Assumptions {
    pub(crate) fn sweep(&mut self, tracer: &Tracer) {
        self.dependents.retain(|assumption, _| match assumption {
            Assumption::SingleClosure(code) => code.is_marked(),
            _ => assumption.shape().is_none_or(|shape| tracer.is_shape_marked(shape)),
        });
    }
}

/// Once this many changes to one object have flushed the caches, they stop relying on it.
pub(crate) const MAX_FLUSHES: u8 = 64;

/// A key's bit in a unique shape's filter.
pub(crate) fn filter_bit(key: Key) -> u64 {
    1 << (key.bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
}

impl Runtime {
    /// Has a compilation invalidated when the assumption, which holds now, stops holding.
    pub fn watch(&mut self, assumption: Assumption, dependent: CompilationId) {
        if let Some(shape) = assumption.shape() {
            self.shapes[shape].is_watched = true;
        }
        let dependents = self.assumptions.dependents.entry(assumption).or_default();
        if dependents.last() != Some(&dependent) {
            dependents.push(dependent);
        }
    }

    /// Drops the dependents that no longer exist.
    pub fn retain_dependents(&mut self, exists: impl Fn(CompilationId) -> bool) {
        self.assumptions.dependents.retain(|_, dependents| {
            dependents.retain(|dependent| exists(*dependent));
            !dependents.is_empty()
        });
    }

    pub(crate) fn invalidate(&mut self, assumption: Assumption) {
        if let Some(jit) = self.jit_hooks {
            for dependent in self.assumptions.dependents.remove(&assumption).unwrap_or_default() {
                (jit.invalidate)(self, dependent, assumption);
            }
        }
    }

    #[inline]
    pub fn is_intact(&self, protector: Protector) -> bool {
        self.assumptions.broken_protectors & 1 << protector as u8 == 0
    }

    pub fn break_protector(&mut self, protector: Protector) {
        if self.is_intact(protector) {
            self.assumptions.broken_protectors |= 1 << protector as u8;
            self.invalidate(Assumption::Protector(protector));
        }
    }

    /// A field has stopped being constant, or if `widened` has a new representation.
    pub(crate) fn note_field_change(&mut self, shape: ShapeId, key: Key, widened: bool) {
        if self.shapes[shape].is_watched {
            self.invalidate(Assumption::ConstantField(shape, key));
            if widened {
                self.invalidate(Assumption::Property(shape, key));
            }
        }
        self.break_protectors_of(shape, Some(key));
    }

    /// A unique shape gains, loses or redefines a key.
    pub(crate) fn note_change(&mut self, shape: ShapeId, key: Key) {
        self.flush_caches_relying_on(shape, filter_bit(key));
        self.note_field_change(shape, key, true);
    }

    /// A unique shape has a new prototype or integrity.
    pub(crate) fn note_total_change(&mut self, shape: ShapeId) {
        self.flush_caches_relying_on(shape, u64::MAX);
        self.invalidate(Assumption::Layout(shape));
        self.break_protectors_of(shape, None);
    }

    fn flush_caches_relying_on(&mut self, shape: ShapeId, keys: u64) {
        if let Some(unique) = self.shapes[shape].unique.as_mut().filter(|unique| unique.cached_keys & keys != 0) {
            unique.cached_keys = 0;
            // Everything relies on the built-ins and the globals, so caches never give up on those.
            unique.flush_count += u8::from(unique.builtin.is_none() && unique.flush_count < MAX_FLUSHES);
            self.advance_cache_epoch();
        }
    }

    fn break_protectors_of(&mut self, shape: ShapeId, key: Option<Key>) {
        if let Some((builtin, _)) = self.shapes[shape].unique.as_ref().and_then(|unique| unique.builtin) {
            Protector::guarding(builtin, key).for_each(|protector| self.break_protector(protector));
        }
    }
}
