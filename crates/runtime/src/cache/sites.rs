//! The feedback that each instruction has of its own.

use crate::{AccessMode, Action, Closure, Code, Gc, Key, Profile, Runtime, Seen, ShapeId, Trace, Tracer, Value};
use std::cell::{Cell, OnceCell};

/// A site that sees more shapes than this is megamorphic.
const MAX_CASES: usize = 8;
const MEGAMORPHIC_ENTRIES: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub shape: ShapeId,
    pub epoch: u32,
    pub action: Action,
}

impl Case {
    /// Its shape is not even that of `undefined`.
    const EMPTY: Case = Case { shape: ShapeId(u32::MAX), epoch: 0, action: Action::Slow };

    fn is_empty(&self) -> bool {
        self.shape == Case::EMPTY.shape
    }
}

struct MoreCases {
    cases: [Cell<Case>; MAX_CASES - 1],
    is_megamorphic: Cell<bool>,
}

/// The cache of an instruction that accesses one name. It holds shapes weakly.
pub struct NamedSite {
    pub(crate) first: Cell<Case>,
    pub key: Key,
    more: OnceCell<Box<MoreCases>>,
}

const _: () = assert!(size_of::<NamedSite>() == 40);

impl NamedSite {
    pub(crate) fn new(key: Key) -> NamedSite {
        NamedSite { first: Cell::new(Case::EMPTY), key, more: OnceCell::new() }
    }

    #[inline]
    fn cases(&self) -> impl Iterator<Item = &Cell<Case>> {
        std::iter::once(&self.first).chain(self.more.get().map_or(&[][..], |more| &more.cases))
    }

    /// The receivers' shapes, unless the site is megamorphic.
    pub fn shapes(&self) -> impl Iterator<Item = ShapeId> {
        self.cases().map(Cell::get).filter(|case| !case.is_empty()).map(|case| case.shape)
    }

    #[inline]
    pub fn is_megamorphic(&self) -> bool {
        self.more.get().is_some_and(|more| more.is_megamorphic.get())
    }

    #[inline]
    pub(crate) fn find(&self, shape: ShapeId) -> Option<Case> {
        let has_shape = |case: &Case| case.shape == shape;
        Some(self.first.get())
            .filter(has_shape)
            .or_else(|| self.more.get()?.cases.iter().map(Cell::get).find(has_shape))
    }

    pub(crate) fn record(&self, case: Case) {
        if !self.first.get().is_empty() && self.first.get().shape != case.shape {
            self.more.get_or_init(|| {
                Box::new(MoreCases { cases: [const { Cell::new(Case::EMPTY) }; _], is_megamorphic: Cell::new(false) })
            });
        }
        let known = self.cases().find(|known| known.get().shape == case.shape);
        match known.or_else(|| self.cases().find(|known| known.get().is_empty())) {
            Some(slot) => slot.set(case),
            None => self.more.get().expect("it has a second case").is_megamorphic.set(true),
        }
    }

    pub(crate) fn retain(&self, keep: impl Fn(Case) -> bool) {
        self.cases().filter(|case| !case.get().is_empty() && !keep(case.get())).for_each(|case| case.set(Case::EMPTY));
    }

    /// An object in an action needs no check: it is reachable from the shape until the epoch advances.
    pub(crate) fn sweep(&self, tracer: &Tracer) {
        let is_dead_target = |action| matches!(action, Action::Add(target, ..) if !tracer.is_shape_marked(target));
        self.retain(|case| tracer.is_shape_marked(case.shape) && !is_dead_target(case.action));
    }
}

/// The cases of all megamorphic sites, hashed by shape and key.
#[derive(Default)]
pub(crate) struct MegamorphicCache {
    /// Empty until it is needed.
    entries: Vec<(u64, Case)>,
}

impl MegamorphicCache {
    #[inline]
    fn locate(mode: AccessMode, shape: ShapeId, key: Key) -> (usize, u64) {
        let tagged = key.bits() | mode as u64;
        let hash = (tagged as u32 ^ shape.0.rotate_left(16)).wrapping_mul(0x9e37_79b1);
        ((hash >> (32 - MEGAMORPHIC_ENTRIES.ilog2())) as usize, tagged)
    }

    #[inline]
    pub fn find(&self, mode: AccessMode, shape: ShapeId, key: Key) -> Option<&Case> {
        let (index, tagged) = MegamorphicCache::locate(mode, shape, key);
        self.entries.get(index).filter(|(known, case)| *known == tagged && case.shape == shape).map(|(_, case)| case)
    }

    /// The key must outlive the entry, which goes at the next full collection.
    pub fn record(&mut self, mode: AccessMode, key: Key, case: Case) {
        self.entries.resize(MEGAMORPHIC_ENTRIES, (0, Case::EMPTY));
        let (index, tagged) = MegamorphicCache::locate(mode, case.shape, key);
        self.entries[index] = (tagged, case);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }
}

/// The feedback of an instruction whose key is a value.
#[derive(Default)]
pub struct KeyedSite {
    pub profile: Cell<Profile>,
    /// For the first name or symbol that it saw.
    named: OnceCell<Box<NamedSite>>,
}

impl KeyedSite {
    pub fn named(&self) -> Option<&NamedSite> {
        self.named.get().map(Box::as_ref)
    }

    #[inline]
    pub(crate) fn note(&self, profile: Profile) {
        self.profile.set(self.profile.get() | profile);
    }

    /// The cache for `key`, if that is the only name that the site has seen.
    #[inline]
    pub(crate) fn cache_for(&self, rt: &mut Runtime, key: Key) -> Option<&NamedSite> {
        let named = self.named.get_or_init(|| {
            rt.tenure(key.to_value());
            Box::new(NamedSite::new(key))
        });
        self.note(if named.key == key { Profile::NAME } else { Profile::MANY_NAMES });
        (named.key == key).then_some(named)
    }
}

impl Trace for KeyedSite {
    fn trace(&self, tracer: &mut Tracer) {
        self.named().map(|named| named.key).trace(tracer);
    }
}

#[derive(Clone, Copy, Debug)]
pub enum CallTarget {
    None,
    /// Always this function.
    Function(Value),
    /// Several closures of one function literal.
    Code(Gc<Code>),
    Many,
}

/// What a call has called. It holds that weakly.
pub struct CallSite {
    /// The hole, a function, a code, or `undefined` for many.
    target: Cell<Value>,
    /// How often it ran in the interpreter.
    pub count: Cell<u32>,
    /// For a call of a built-in, the elements kinds of its receivers.
    pub receivers: Cell<Profile>,
    /// For a call of a built-in, the types of its arguments.
    pub arguments: Cell<Seen>,
    /// For a call of `Array`.
    pub array_site: Cell<u32>,
}

impl Default for CallSite {
    fn default() -> CallSite {
        CallSite {
            target: Cell::new(Value::HOLE),
            count: Cell::new(0),
            receivers: Cell::default(),
            arguments: Cell::new(Seen::NOTHING),
            array_site: Cell::new(0),
        }
    }
}

impl CallSite {
    pub fn target(&self) -> CallTarget {
        match self.target.get() {
            Value::HOLE => CallTarget::None,
            Value::UNDEFINED => CallTarget::Many,
            target => target.to().map_or(CallTarget::Function(target), CallTarget::Code),
        }
    }

    #[inline]
    pub(crate) fn record(&self, rt: &mut Runtime, callee: Value) {
        self.count.set(self.count.get().saturating_add(1));
        if self.target.get() != callee && !self.target.get().is_undefined() {
            self.record_other(rt, callee);
        }
    }

    #[inline(never)]
    fn record_other(&self, rt: &mut Runtime, callee: Value) {
        let code_of = |function: Value| function.to::<Closure>().map(|closure| Value::from(closure.code));
        let known = self.target.get();
        let target = match code_of(callee) {
            _ if known.is_hole() && callee.is_callable() => callee,
            Some(code) if known == code || code_of(known) == Some(code) => code,
            _ => Value::UNDEFINED,
        };
        rt.tenure(target);
        self.target.set(target);
    }

    pub(crate) fn sweep(&self) {
        let target = self.target.get();
        if target.as_cell().is_some_and(|cell| !cell.is_marked()) {
            let code = target.to::<Closure>().map(|closure| closure.code).filter(|code| code.is_marked());
            self.target.set(code.map_or(Value::HOLE, Value::from));
        }
    }
}
