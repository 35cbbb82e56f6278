//! Gives variables their registers and context slots, and finds them by name.
//!
//! Each open scope's context has a register of its own, so leaving a scope takes no code. Apart from `switch`,
//! nothing can jump over a declaration: code emitted after an initialization runs after it, and needs no check.

use super::builder::add;
use super::chain::{SavedScope, SavedVariable, ScopeObject};
use super::*;
use crate::ContextLayout;
use kickdown_syntax::ast::{Scope, Variable, VariableKind};
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering;

/// Further variables go in contexts, which keeps frames and liveness sets small.
const MAX_VARIABLE_REGISTERS: u16 = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot {
    pub context: Reg,
    pub depth: u16,
    pub slot: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Location {
    Register(Reg),
    Slot(Slot),
    /// The slot holds a module's cell, which holds the value.
    Cell(Slot),
    Global,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Initialized,
    MaybeHole,
    /// A register that nothing has written yet.
    Unwritten,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub name: Name,
    pub location: Location,
    pub kind: VariableKind,
    pub state: State,
}

#[derive(Clone)]
pub(super) struct Resolution {
    /// The objects to ask first, innermost first, and whether each is a `with`'s.
    pub objects: Vec<(Slot, bool)>,
    pub binding: Binding,
}

/// A variable as a scope is to hold it.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub variable: Variable,
    pub is_lexical: bool,
    pub starts_as_hole: bool,
    pub is_cell: bool,
    /// The register that it already has.
    pub register: Option<Reg>,
}

impl Plan {
    pub fn of(variable: &Variable) -> Plan {
        let starts_as_hole = matches!(variable.kind, VariableKind::Let | VariableKind::Const | VariableKind::Import);
        let is_lexical = starts_as_hole || variable.kind == VariableKind::BlockFunction;
        Plan { variable: *variable, is_lexical, starts_as_hole, is_cell: false, register: None }
    }

    /// A captured variable that the emitter itself introduces.
    pub fn hidden(name: Name) -> Plan {
        let kind = VariableKind::Implicit;
        Plan::of(&Variable { name, kind, position: 0, is_captured: true, is_assigned: false, is_written_first: false })
    }
}

/// What a closure captures.
#[derive(Clone)]
pub(super) struct Environment {
    pub scope: Option<Arc<SavedScope>>,
    pub context: Reg,
}

struct Local {
    binding: Binding,
    is_assigned: bool,
    scope: usize,
    shadows: Option<usize>,
}

struct OpenScope {
    /// Its own if it has a context, else the enclosing one.
    environment: Environment,
    layout: Option<u32>,
    first_local: usize,
    first_register: u16,
    is_switch: bool,
}

pub(super) struct Scopes<'a> {
    pub outer: Option<ScopeLink>,
    /// The index of the open scope that holds `var`s, unless they are outside this code.
    pub var_scope: Option<usize>,
    pub block_functions: &'a [(Name, u32)],
    open: Vec<OpenScope>,
    locals: Vec<Local>,
    innermost: FxHashMap<Name, usize>,
    /// The open scopes that have objects.
    objects: Vec<(usize, Slot, bool)>,
    outer_names: FxHashMap<Name, Resolution>,
    /// The locals that the current case of each open `switch` has initialized.
    initialized_in_case: Vec<usize>,
    /// Counts initializations.
    clock: u32,
}

impl Scopes<'_> {
    pub fn new(outer: Option<ScopeLink>) -> Self {
        let (open, locals, innermost, objects, outer_names, initialized_in_case) = Default::default();
        Scopes {
            outer,
            var_scope: None,
            block_functions: &[],
            open,
            locals,
            innermost,
            objects,
            outer_names,
            initialized_in_case,
            clock: 0,
        }
    }

    pub fn environment(&self) -> Environment {
        self.open.last().map_or(Environment { scope: None, context: Reg::CONTEXT }, |scope| scope.environment.clone())
    }

    /// The chain for a closure that is made now.
    pub fn link(&self, environment: &Environment) -> Option<ScopeLink> {
        self.link_at(environment, Some(self.clock))
    }

    fn link_at(&self, environment: &Environment, clock: Option<u32>) -> Option<ScopeLink> {
        environment.scope.clone().map(|scope| ScopeLink { scope, clock }).or_else(|| self.outer.clone())
    }

    /// An empty scope inside the current one.
    pub fn new_saved_scope(&self) -> SavedScope {
        let mut scope = SavedScope::default();
        scope.parent = self.link_at(&self.environment(), None);
        scope
    }

    /// The variable of this name in the open scope `scope`.
    pub fn binding_in(&self, scope: usize, name: Name) -> Option<Binding> {
        let shadowed = std::iter::successors(self.innermost.get(&name).copied(), |&index| self.locals[index].shadows);
        shadowed.map(|index| &self.locals[index]).find(|local| local.scope == scope).map(|local| local.binding)
    }

    pub fn is_assigned(&self, name: Name) -> bool {
        self.innermost.get(&name).is_some_and(|&index| self.locals[index].is_assigned)
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }
}

impl SavedScope {
    pub(super) fn add(&mut self, text: &[u8], plan: &Plan) -> u32 {
        let Plan { variable: Variable { name, kind, .. }, is_cell, is_lexical, .. } = *plan;
        let (slot, initialized_at) = (self.slot_count, if plan.starts_as_hole { u32::MAX } else { 0 }.into());
        self.slot_count += 1;
        self.variables.insert(text.into(), SavedVariable { slot, kind, is_cell, is_lexical, initialized_at });
        if name == Name::WITH_OBJECT || name == Name::EVAL_VARIABLES {
            self.object = Some(ScopeObject { slot, is_with: name == Name::WITH_OBJECT });
        }
        slot
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn enter_scope(&mut self, scope: &Scope) {
        self.enter_planned_scope(scope.variables.iter().map(Plan::of).collect(), false);
    }

    /// Opens a scope. Its `var`s in registers are left unwritten.
    pub(super) fn enter_planned_scope(&mut self, mut plans: Vec<Plan>, is_switch: bool) {
        let (index, first_local, first_register) =
            (self.scopes.depth(), self.scopes.locals.len(), self.out.next_register);
        let mut environment = self.scopes.environment();
        for plan in &mut plans {
            if plan.variable.is_captured {
                plan.register = None;
            } else if plan.register.is_none() && self.out.next_register < MAX_VARIABLE_REGISTERS {
                plan.register = Some(self.out.temporary());
            }
        }
        let in_context = |plan: &&Plan| plan.register.is_none();
        let mut saved = None;
        let mut layout = None;
        let slot_count = plans.iter().filter(in_context).count() as u32;
        if slot_count > 0 {
            plans.sort_by_key(|plan| !plan.starts_as_hole);
            let lexical_count = plans.iter().filter(in_context).filter(|plan| plan.starts_as_hole).count() as u32;
            let (parent, own) =
                (environment.context, add(&mut self.out.contexts, ContextLayout { slot_count, lexical_count }));
            environment.context = self.produce(|dst| I::NewContext { dst, parent, layout: own });
            layout = Some(own);
            saved.insert(self.scopes.new_saved_scope()).variables.reserve(slot_count as usize);
        }
        for plan in &plans {
            let Variable { name, kind, is_assigned, .. } = plan.variable;
            let mut state = if plan.starts_as_hole { State::MaybeHole } else { State::Initialized };
            let location = match (plan.register, &mut saved) {
                (Some(dst), _) => {
                    self.out.set_owner(dst, Some(name));
                    if plan.starts_as_hole && (is_switch || name == Name::THIS) {
                        self.emit(I::LoadHole { dst });
                    } else if plan.starts_as_hole {
                        state = State::Unwritten;
                    }
                    Location::Register(dst)
                }
                (None, Some(saved)) => {
                    let slot = Slot { context: environment.context, depth: 0, slot: saved.add(self.text(name), plan) };
                    if name == Name::WITH_OBJECT || name == Name::EVAL_VARIABLES {
                        self.scopes.objects.push((index, slot, name == Name::WITH_OBJECT));
                    }
                    if plan.is_cell { Location::Cell(slot) } else { Location::Slot(slot) }
                }
                (None, None) => unreachable!("a variable without a register has a context"),
            };
            let shadows = self.scopes.innermost.insert(name, self.scopes.locals.len());
            self.scopes.locals.push(Local {
                binding: Binding { name, location, kind, state },
                is_assigned,
                scope: index,
                shadows,
            });
        }
        environment.scope = saved.map(Arc::new).or(environment.scope);
        self.scopes.open.push(OpenScope { environment, layout, first_local, first_register, is_switch });
    }

    pub(super) fn leave_scope(&mut self) {
        let scopes = &mut self.scopes;
        let Some(scope) = scopes.open.pop() else { return };
        while scopes.initialized_in_case.pop_if(|index| *index >= scope.first_local).is_some() {}
        for local in scopes.locals.drain(scope.first_local..) {
            match local.shadows {
                Some(shadowed) => scopes.innermost.insert(local.binding.name, shadowed),
                None => scopes.innermost.remove(&local.binding.name),
            };
        }
        scopes.objects.pop_if(|object| object.0 == scopes.open.len());
        self.out.next_register = scope.first_register;
    }

    /// Gives the next iteration of a loop its own copy of the current scope's captured variables.
    pub(super) fn renew_context(&mut self) {
        if let Some(&OpenScope { layout: Some(layout), environment: Environment { context, .. }, .. }) =
            self.scopes.open.last()
        {
            self.emit(I::CopyContext { dst: context, src: context, layout });
        }
    }

    /// Notes that code emitted from now on runs after the innermost `name` is initialized.
    pub(super) fn mark_initialized(&mut self, name: Name) {
        let text = self.text(name);
        let scopes = &mut self.scopes;
        let Some(&index) = scopes.innermost.get(&name) else { return };
        let local = &mut scopes.locals[index];
        if std::mem::replace(&mut local.binding.state, State::Initialized) == State::Initialized {
            return;
        }
        let scope = &scopes.open[local.scope];
        if scope.is_switch {
            scopes.initialized_in_case.push(index);
        } else if let (Location::Slot(_), Some(saved)) = (local.binding.location, &scope.environment.scope) {
            scopes.clock += 1;
            saved.variables[text].initialized_at.store(scopes.clock, Ordering::Relaxed);
        }
    }

    /// Forgets the initializations in one case of a `switch`, which a jump to the next case bypasses.
    pub(super) fn forget_case_initializations(&mut self) {
        let scopes = &mut self.scopes;
        let depth = scopes.open.len();
        while let Some(index) = scopes.initialized_in_case.pop_if(|index| scopes.locals[*index].scope + 1 == depth) {
            scopes.locals[index].binding.state = State::MaybeHole;
        }
    }

    pub(super) fn resolve(&mut self, name: Name) -> Resolution {
        let local = self.scopes.innermost.get(&name).map(|&index| &self.scopes.locals[index]);
        let inside = |scope: usize| {
            local.is_none_or(|local| {
                scope > local.scope || scope == local.scope && local.binding.kind == VariableKind::OwnName
            })
        };
        let own_objects = self.scopes.objects.iter().rev().take_while(|object| inside(object.0));
        let mut objects: Vec<_> = own_objects.map(|&(_, slot, is_with)| (slot, is_with)).collect();
        if let Some(local) = local {
            return Resolution { objects, binding: local.binding };
        }
        if !self.scopes.outer_names.contains_key(&name) {
            let resolution = self.resolve_outside(name);
            self.scopes.outer_names.insert(name, resolution);
        }
        let outer = &self.scopes.outer_names[&name];
        objects.extend(&outer.objects);
        Resolution { objects, binding: outer.binding }
    }

    /// The declaration that `name` refers to, whatever objects lie on the way.
    pub(super) fn binding(&mut self, name: Name) -> Binding {
        self.resolve(name).binding
    }

    pub(super) fn outer_slot(&mut self, depth: u32, slot: u32) -> Slot {
        self.out.is_too_large |= depth > u16::MAX.into();
        Slot { context: Reg::CONTEXT, depth: depth as u16, slot }
    }

    fn resolve_outside(&mut self, name: Name) -> Resolution {
        let text = self.text(name);
        let mut objects = Vec::new();
        let mut binding =
            Binding { name, location: Location::Global, kind: VariableKind::Var, state: State::Initialized };
        for outer in self.scopes.outer.clone().iter().flat_map(ScopeLink::scopes) {
            let variable = outer.scope.variables.get(text);
            if let Some(object) = outer.scope.object
                && variable.is_none_or(|variable| variable.kind == VariableKind::OwnName)
            {
                objects.push((self.outer_slot(outer.depth, object.slot), object.is_with));
            }
            if let Some(variable) = variable {
                let slot = self.outer_slot(outer.depth, variable.slot);
                binding.location = if variable.is_cell { Location::Cell(slot) } else { Location::Slot(slot) };
                binding.kind = variable.kind;
                binding.state =
                    if variable.is_initialized(outer.clock) { State::Initialized } else { State::MaybeHole };
                break;
            }
            if name == Name::INITIALIZER && outer.scope.is_class {
                break;
            }
        }
        Resolution { objects, binding }
    }
}
