//! Declarations, their conflicts, and which variables are captured or assigned.
//!
//! References wait on one stack. A scope that closes takes its own from those pushed since it opened, and leaves
//! the rest. So a scope can open after the fact, as an arrow function's must. Each name points at its innermost
//! declaration, which makes every lookup constant-time.

use crate::Name;
use crate::ast::{Scope, Variable, VariableKind};
use crate::outline::FreeName;
use bumpalo::Bump;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Block,
    /// The block of a `catch`, whose declarations may not repeat the parameters.
    CatchBlock,
    /// Holds `var`s: a function, a class initializer, a module.
    Function,
    /// The body of a function whose parameters have a scope to themselves.
    Body,
    /// A script or `eval`, whose `var`s may live elsewhere.
    Program,
}

#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub name: Name,
    pub at: u32,
    pub assigns: bool,
    pub from_inner_function: bool,
}

/// A declaration's place. Depths start at 1, so the default is no place.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: u32,
    index: u32,
}

struct Declared {
    variable: Variable,
    shadows: Place,
    /// The position of the latest `var` of this name.
    last_var: u32,
    first_use: u32,
    /// Where an initializer that always runs has ended.
    initialized_at: u32,
}

struct OpenScope {
    kind: ScopeKind,
    start: u32,
    declared: Vec<Declared>,
    first_reference: usize,
    first_block_function: usize,
    /// The depth of the scope that takes `var`s.
    var_depth: u32,
}

struct BlockFunction {
    name: Name,
    at: u32,
    depth: u32,
}

#[derive(Default)]
pub(crate) struct Scopes {
    open: Vec<OpenScope>,
    spare: Vec<Vec<Declared>>,
    innermost: Vec<Place>,
    pub references: Vec<Reference>,
    /// Sloppy functions in blocks that may yet also become `var`s.
    block_functions: Vec<BlockFunction>,
    /// For each name, where in `references` it was last kept by `merge_references`.
    merged_at: Vec<u32>,
}

impl Scopes {
    fn depth(&self) -> u32 {
        self.open.len() as u32
    }

    fn current(&self) -> &OpenScope {
        &self.open[self.open.len() - 1]
    }

    pub fn kind(&self) -> ScopeKind {
        self.current().kind
    }

    pub fn holds_vars(&self) -> bool {
        self.current().var_depth == self.depth()
    }

    fn place(&self, name: Name) -> Place {
        self.innermost.get(name.index()).copied().unwrap_or_default()
    }

    fn at(&mut self, place: Place) -> &mut Declared {
        &mut self.open[place.depth as usize - 1].declared[place.index as usize]
    }

    /// Opens a scope that owns the references from `first_reference` on.
    pub fn open(&mut self, kind: ScopeKind, start: u32, first_reference: usize) {
        let is_block = matches!(kind, ScopeKind::Block | ScopeKind::CatchBlock);
        let var_depth = if is_block { self.current().var_depth } else { self.depth() + 1 };
        let declared = self.spare.pop().unwrap_or_default();
        let first_block_function = self.block_functions.len();
        self.open.push(OpenScope { kind, start, declared, first_reference, first_block_function, var_depth });
    }

    #[inline]
    pub fn refer(&mut self, name: Name, at: u32, assigns: bool) {
        self.references.push(Reference { name, at, assigns, from_inner_function: false });
    }

    /// The variable of this name in the current scope.
    pub fn own(&mut self, name: Name) -> Option<&mut Variable> {
        let place = self.place(name);
        (place.depth == self.depth()).then(|| &mut self.at(place).variable)
    }

    pub fn variables(&mut self) -> impl Iterator<Item = &mut Variable> {
        self.open.last_mut().into_iter().flat_map(|scope| &mut scope.declared).map(|declared| &mut declared.variable)
    }

    fn add(&mut self, depth: u32, name: Name, kind: VariableKind, position: u32, shadows: Place) -> Place {
        let variable =
            Variable { name, kind, position, is_captured: false, is_assigned: false, is_written_first: false };
        let declared = &mut self.open[depth as usize - 1].declared;
        declared.push(Declared { variable, shadows, last_var: 0, first_use: u32::MAX, initialized_at: u32::MAX });
        Place { depth, index: declared.len() as u32 - 1 }
    }

    fn set_innermost(&mut self, name: Name, place: Place) {
        if self.innermost.len() <= name.index() {
            self.innermost.resize(name.index() * 2 + 1, Place::default());
        }
        self.innermost[name.index()] = place;
    }

    /// Declares a name in the current scope. False if that conflicts with another declaration.
    pub fn declare(&mut self, name: Name, kind: VariableKind, position: u32) -> bool {
        let (depth, place) = (self.depth(), self.place(name));
        if place.depth == depth {
            return false;
        }
        let OpenScope { kind: scope_kind, start, var_depth, .. } = *self.current();
        if place.depth == depth - 1
            && place.depth > 0
            && matches!(scope_kind, ScopeKind::CatchBlock | ScopeKind::Body)
            && kind != VariableKind::Implicit
        {
            return false;
        }
        let mut outer = place;
        while outer.depth > var_depth {
            outer = self.at(outer).shadows;
        }
        if outer.depth == var_depth && self.at(outer).last_var > start {
            return false;
        }
        let added = self.add(depth, name, kind, position, place);
        self.set_innermost(name, added);
        true
    }

    /// Declares a `var`, or a function that acts as one. False if that conflicts with a lexical declaration.
    pub fn declare_var(&mut self, name: Name, kind: VariableKind, position: u32) -> bool {
        let var_depth = self.current().var_depth;
        let (mut inner, mut place) = (None, self.place(name));
        while place.depth > var_depth {
            if self.at(place).variable.kind != VariableKind::CatchParameter {
                return false;
            }
            (inner, place) = (Some(place), self.at(place).shadows);
        }
        if place.depth < var_depth {
            place = self.add(var_depth, name, kind, position, place);
            match inner {
                Some(inner) => self.at(inner).shadows = place,
                None => self.set_innermost(name, place),
            }
        } else if kind == VariableKind::Function {
            self.at(place).variable.is_assigned = true;
        }
        let declared = self.at(place);
        declared.last_var = position;
        if declared.variable.kind == VariableKind::Var {
            declared.variable.kind = kind;
        }
        declared.variable.kind.is_var() || declared.variable.kind == VariableKind::Parameter
    }

    /// Notes that a `var` initializer, which always runs, ends at `at`.
    pub fn note_initialized(&mut self, name: Name, at: u32) {
        let declared = self.at(self.place(name));
        declared.initialized_at = declared.initialized_at.min(at);
    }

    pub fn note_block_function(&mut self, name: Name, at: u32) {
        self.block_functions.push(BlockFunction { name, at, depth: self.depth() });
    }

    /// Drops the block functions whose `var` would conflict with the current scope. If that holds `var`s, it
    /// declares the others.
    pub fn hoist_block_functions<'a>(&mut self, arena: &'a Bump) -> &'a [(Name, u32)] {
        let OpenScope { first_block_function, kind: scope_kind, .. } = *self.current();
        if self.block_functions.len() == first_block_function {
            return &[];
        }
        let depth = self.depth();
        let mut candidates = self.block_functions.split_off(first_block_function);
        candidates.retain_mut(|function| {
            let place = self.place(function.name);
            if std::mem::replace(&mut function.depth, 0) == depth {
                return true;
            }
            if function.name == Name::ARGUMENTS && matches!(scope_kind, ScopeKind::Function | ScopeKind::Body) {
                return false;
            }
            if place.depth != depth {
                return scope_kind != ScopeKind::Body || place.depth != depth - 1;
            }
            let kind = self.at(place).variable.kind;
            kind.is_var() || kind == VariableKind::CatchParameter
        });
        if !self.holds_vars() {
            self.block_functions.append(&mut candidates);
            return &[];
        }
        if scope_kind != ScopeKind::Program {
            for function in &candidates {
                self.declare_var(function.name, VariableKind::Var, function.at);
                self.refer(function.name, 0, true);
            }
        }
        arena.alloc_slice_fill_iter(candidates.iter().map(|function| (function.name, function.at)))
    }

    /// The references that the current scope has not taken.
    pub fn pending(&self) -> &[Reference] {
        &self.references[self.current().first_reference..]
    }

    /// Gives the current scope's variables their references.
    pub fn resolve(&mut self) {
        let depth = self.depth();
        let Some(scope) = self.open.last_mut().filter(|scope| !scope.declared.is_empty()) else { return };
        let mut kept = scope.first_reference;
        let mut has_eval = false;
        for index in scope.first_reference..self.references.len() {
            let reference = self.references[index];
            match self.innermost.get(reference.name.index()) {
                Some(place) if place.depth == depth => {
                    let declared = &mut scope.declared[place.index as usize];
                    declared.variable.is_captured |= reference.from_inner_function;
                    declared.variable.is_assigned |= reference.assigns;
                    declared.first_use = declared.first_use.min(reference.at);
                }
                _ => {
                    has_eval |= reference.name == Name::DIRECT_EVAL;
                    self.references[kept] = reference;
                    kept += 1;
                }
            }
        }
        self.references.truncate(kept);
        if has_eval {
            for Declared { variable, .. } in &mut scope.declared {
                variable.is_captured = true;
                variable.is_assigned = true;
            }
        }
    }

    /// Leaves one reference for each name that is free in the current scope, a function's, and marks them so.
    /// Those that `is_bound` accepts are dropped.
    pub fn merge_references(&mut self, mut is_bound: impl FnMut(Name) -> bool) {
        let first = self.current().first_reference;
        let mut kept = first;
        for index in first..self.references.len() {
            let reference = self.references[index];
            if self.merged_at.len() <= reference.name.index() {
                self.merged_at.resize(reference.name.index() * 2 + 1, 0);
            }
            let merged_at = &mut self.merged_at[reference.name.index()];
            let earlier = *merged_at as usize;
            if (first..kept).contains(&earlier) && self.references[earlier].name == reference.name {
                self.references[earlier].assigns |= reference.assigns;
            } else if !is_bound(reference.name) {
                *merged_at = kept as u32;
                self.references[kept] = Reference { from_inner_function: true, ..reference };
                kept += 1;
            }
        }
        self.references.truncate(kept);
    }

    pub fn free_names(&self) -> impl Iterator<Item = FreeName> {
        self.pending().iter().map(|reference| FreeName { name: reference.name, is_assigned: reference.assigns })
    }

    /// Ends the current scope, whose references are resolved.
    pub fn pop<'a>(&mut self, arena: &'a Bump) -> &'a [Variable] {
        let Some(OpenScope { mut declared, .. }) = self.open.pop() else { return &[] };
        let variables = arena.alloc_slice_fill_iter(declared.drain(..).map(|declared| {
            self.innermost[declared.variable.name.index()] = declared.shadows;
            let is_written_first = declared.initialized_at != u32::MAX && declared.initialized_at <= declared.first_use;
            Variable { is_written_first, ..declared.variable }
        }));
        self.spare.push(declared);
        variables
    }

    pub fn close<'a>(&mut self, arena: &'a Bump) -> Scope<'a> {
        let block_functions = self.hoist_block_functions(arena);
        self.resolve();
        Scope { variables: self.pop(arena), block_functions }
    }
}
