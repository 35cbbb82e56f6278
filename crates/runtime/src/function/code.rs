//! A function literal's code and feedback in one runtime. All of its closures share them.

use super::ObjectLiteral;
use crate::memory::cell_type;
use crate::shape::RootKey;
use crate::{
    Builtin, CallSite, Gc, JsResult, KeyedSite, Kind, List, NamedSite, RealmId, Runtime, ShapeId, Storage, Trace,
    Tracer, Value,
};
use kickdown_bytecode::{Bytecode, Constant, FunctionInfo, FunctionKind};
use kickdown_heap::Header;
use rustc_hash::FxHashSet;
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CodeState {
    /// It has never been called.
    Unlinked,
    Interpreted,
    Optimized,
}

#[repr(C)]
pub struct Code {
    header: Header,
    /// Where compiled code calls it.
    pub entry: Cell<usize>,
    /// The same, for a caller that has filled in missing arguments.
    pub direct_entry: Cell<usize>,
    /// The bytes of bytecode left to interpret before the compiler hears of it.
    pub budget: Cell<i32>,
    pub call_count: Cell<u32>,
    pub realm: RealmId,
    pub closure_shape: ShapeId,
    pub state: Cell<CodeState>,
    /// The compiler holds something of it.
    pub was_compiled: Cell<bool>,
    /// It stops counting at two.
    pub closure_count: Cell<u8>,
    pub is_constructor: bool,
    pub info: Arc<FunctionInfo>,
    linked: OnceCell<Linked>,
}

cell_type!(Code, Kind::Code);

/// What a function has once it has been called. The tables follow those of its [`Bytecode`].
pub struct Linked {
    /// A copy of the code, whose feedback bytes change.
    pub code: Box<[Cell<u8>]>,
    pub register_count: u16,
    pub parameter_count: u16,
    pub reads_new_target: bool,
    pub constants: Gc<Storage>,
    pub named_sites: Box<[NamedSite]>,
    pub keyed_sites: Box<[KeyedSite]>,
    pub call_sites: Box<[CallSite]>,
    /// Indices into the runtime's [`crate::ArraySites`], or zero before the first run.
    pub array_sites: Box<[Cell<u32>]>,
    pub functions: Box<[Cell<Option<Gc<Code>>>]>,
    pub scope_shapes: Box<[Cell<ShapeId>]>,
    pub object_literals: Box<[ObjectLiteral]>,
    /// What each constant array's copies share, then each regular expression's, then each template's object. Holes
    /// before the first run.
    pub(crate) templates: Box<[Cell<Value>]>,
    /// The offsets of the handlers that have caught something.
    pub used_handlers: RefCell<FxHashSet<u32>>,
    pub bytecode: Arc<Bytecode>,
}

impl Code {
    #[inline]
    pub fn is_linked(&self) -> bool {
        self.state.get() != CodeState::Unlinked
    }

    /// For a function that has been called.
    #[inline]
    pub fn linked(&self) -> &Linked {
        self.linked.get().expect("the function has been called")
    }

    /// # Safety
    /// The function has been called.
    #[inline]
    pub(crate) unsafe fn linked_unchecked(&self) -> &Linked {
        // SAFETY: the caller's promise.
        unsafe { self.linked.get().unwrap_unchecked() }
    }

    /// Sends calls back to the interpreter.
    pub fn remove_optimized(&self) {
        self.entry.set(crate::compiled::unoptimized_entry());
        self.direct_entry.set(self.entry.get());
        self.state.set(CodeState::Interpreted);
    }

    /// For dumps and statistics.
    pub fn name(&self) -> String {
        match self.info.name.to_string() {
            _ if self.info.kind == FunctionKind::TopLevel => "<top level>".into(),
            name if name.is_empty() => "<anonymous>".into(),
            name => name,
        }
    }
}

impl Linked {
    fn approximate_bytes(&self) -> usize {
        /// For the descriptions of the function and its source, and the allocator's share of their many small parts.
        const FIXED_BYTES: usize = 1280;
        FIXED_BYTES + self.code.len() * 4 + size_of_val(&*self.named_sites) + size_of_val(&*self.call_sites)
    }
}

impl Trace for Code {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.shape(self.closure_shape);
        if self.info.kind == FunctionKind::TopLevel {
            tracer.outside_bytes(self.info.source.text.len());
        }
        let Some(linked) = self.linked.get() else { return };
        linked.constants.trace(tracer);
        linked.functions.trace(tracer);
        linked.templates.trace(tracer);
        if tracer.is_full() {
            tracer.outside_bytes(linked.approximate_bytes());
            linked.keyed_sites.trace(tracer);
            linked.scope_shapes.iter().for_each(|shape| tracer.shape(shape.get()));
            linked.object_literals.iter().for_each(|literal| tracer.shape(literal.shape()));
        }
    }
}

fn filled<T>(count: usize, make: impl FnMut() -> T) -> Box<[T]> {
    std::iter::repeat_with(make).take(count).collect()
}

impl Runtime {
    pub fn new_code(&mut self, info: Arc<FunctionInfo>) -> Gc<Code> {
        let prototype = self.builtin(match (info.is_async, info.is_generator) {
            (false, false) => Builtin::FunctionPrototype,
            (false, true) => Builtin::GeneratorFunctionPrototype,
            (true, false) => Builtin::AsyncFunctionPrototype,
            (true, true) => Builtin::AsyncGeneratorFunctionPrototype,
        });
        let is_constructor = match info.kind {
            FunctionKind::Normal => !info.is_async && !info.is_generator,
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => true,
            FunctionKind::TopLevel | FunctionKind::Arrow | FunctionKind::Method => false,
        };
        let code = Code {
            header: Header::new(0, Kind::Code as u8, 0, 0),
            entry: Cell::new(crate::compiled::unoptimized_entry()),
            direct_entry: Cell::new(crate::compiled::unoptimized_entry()),
            budget: Cell::new(i32::MAX),
            call_count: Cell::new(0),
            realm: self.realm,
            closure_shape: self.root_shape(Some(prototype), RootKey::LazyFunction(Kind::Closure)),
            state: Cell::new(CodeState::Unlinked),
            was_compiled: Cell::new(false),
            closure_count: Cell::new(0),
            is_constructor,
            info,
            linked: OnceCell::new(),
        };
        // SAFETY: the layout of its kind.
        unsafe { self.allocate(code) }
    }

    /// The code of a function literal within `outer`.
    #[inline]
    pub fn inner_code(&mut self, outer: Gc<Code>, index: u32) -> Gc<Code> {
        let linked = outer.get().linked();
        linked.functions[index as usize].get().unwrap_or_else(|| {
            let code = self.new_code(linked.bytecode.functions[index as usize].clone());
            linked.functions[index as usize].set(Some(code));
            // Rather than a barrier, which would have all of the outer function traced again.
            self.tenure(code.into());
            code
        })
    }

    pub(super) fn constant_value(&mut self, constant: &Constant) -> Value {
        match constant {
            Constant::Undefined => Value::UNDEFINED,
            Constant::Null => Value::NULL,
            Constant::Boolean(value) => (*value).into(),
            Constant::Number(value) => (*value).into(),
            Constant::String(text) => self.intern_text(text).into(),
            Constant::BigInt { digits, radix } => {
                self.new_bigint(dashu_int::IBig::from_str_radix(digits, *radix).expect("the lexer checked it")).into()
            }
        }
    }

    /// Compiles a function, and makes its constants and its empty feedback.
    #[cold]
    pub(crate) fn link(&mut self, code: Gc<Code>) -> JsResult<()> {
        let bytecode =
            code.info.bytecode(self.interrupt_word()).map_err(|error| self.throw_compile_error(error))?.clone();
        if self.options.dump_bytecode.as_ref().is_some_and(|filter| code.name().contains(filter)) {
            eprintln!("bytecode of {}:\n{bytecode}", code.name());
        }
        let mut constants = List::new();
        constants.reserve(self, bytecode.constants.len())?;
        for constant in &bytecode.constants {
            let value = self.constant_value(constant);
            constants.push(self, value)?;
        }
        let linked = Linked {
            code: bytecode.code.iter().copied().map(Cell::new).collect(),
            register_count: bytecode.register_count,
            parameter_count: bytecode.parameter_count,
            reads_new_target: bytecode.reads_new_target,
            constants: constants.storage,
            named_sites: bytecode
                .named_sites
                .iter()
                .map(|&name| NamedSite::new(crate::Key::listed(constants[name as usize])))
                .collect(),
            keyed_sites: filled(bytecode.keyed_site_count as usize, KeyedSite::default),
            call_sites: filled(bytecode.call_site_count as usize, CallSite::default),
            array_sites: filled(bytecode.array_site_count as usize, Cell::default),
            functions: filled(bytecode.functions.len(), Cell::default),
            scope_shapes: filled(bytecode.contexts.len(), || Cell::new(ShapeId::NONE)),
            object_literals: filled(bytecode.object_literals.len(), ObjectLiteral::default),
            templates: filled(
                bytecode.constant_arrays.len() + bytecode.regexps.len() + bytecode.templates.len(),
                || Cell::new(Value::HOLE),
            ),
            used_handlers: RefCell::default(),
            bytecode,
        };
        self.heap.count_old_bytes(linked.approximate_bytes());
        code.linked.get_or_init(|| linked);
        code.state.set(CodeState::Interpreted);
        self.barrier_whole(code);
        self.tenure(code.into());
        self.linked_code.push(code);
        if let Some(jit) = self.jit_hooks.filter(|_| code.realm == RealmId::MAIN) {
            code.budget.set((jit.initial_budget)(self, code));
        }
        Ok(())
    }

    /// After a full collection: forgets dead code, and clears the feedback that names something dead.
    pub(crate) fn sweep_code(&mut self, tracer: &Tracer) {
        self.linked_code.retain(|code| {
            let linked = code.linked();
            if code.is_marked() {
                linked.named_sites.iter().for_each(|site| site.sweep(tracer));
                linked.keyed_sites.iter().filter_map(KeyedSite::named).for_each(|site| site.sweep(tracer));
                linked.call_sites.iter().for_each(CallSite::sweep);
            } else {
                let sites = linked.array_sites.iter().chain(linked.call_sites.iter().map(|site| &site.array_site));
                sites.filter(|site| site.get() != 0).for_each(|site| self.array_sites.remove(site.get()));
            }
            code.is_marked()
        });
    }
}
