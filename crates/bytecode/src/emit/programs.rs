//! The top level of scripts and of `eval`, whose declarations may live outside them.

use super::Argument::{Flag, Int, Reg as R, Text as T};
use super::functions::FunctionName;
use super::references::{PropertyKey, Reference};
use super::scopes::{Plan, Slot};
use super::*;
use crate::{FunctionInfo, FunctionKind};
use kickdown_syntax::ast::{Statement, Variable, VariableKind};

pub(crate) fn script(unit: Unit) -> Result<Arc<FunctionInfo>> {
    program(unit, None, |this| this.declare_globals(unit.tree.code.scope.variables, false))
}

pub(crate) fn eval(unit: Unit, outer: Option<ScopeLink>) -> Result<Arc<FunctionInfo>> {
    let code = &unit.tree.code;
    program(unit, outer, |this| {
        if this.is_strict {
            this.enter_var_scope(&code.scope, code.scope.variables.iter().map(Plan::of).collect());
            return this.hoist_functions(code.body);
        }
        let (vars, lexical): (Vec<_>, Vec<_>) =
            code.scope.variables.iter().partition(|variable| variable.kind.is_var());
        this.enter_planned_scope(lexical.iter().map(Plan::of).collect(), false);
        this.declare_eval_vars(&vars);
    })
}

fn program<'a>(
    unit: Unit<'a>,
    outer: Option<ScopeLink>,
    declare: impl FnOnce(&mut Emitter<'a>),
) -> Result<Arc<FunctionInfo>> {
    let tree = unit.tree;
    let mut emitter = Emitter::new(unit, outer, tree.is_strict);
    let completion = emitter.produce(|dst| I::LoadUndefined { dst });
    emitter.out.set_owner(completion, Some(Name::EMPTY));
    emitter.completion = Some(completion);
    emitter.scopes.block_functions = tree.code.scope.block_functions;
    declare(&mut emitter);
    emitter.statements(tree.code.body);
    emitter.emit(I::Return { src: completion });
    let span = 0..unit.source.text.len() as u32;
    Ok(Arc::new(unit.synthetic(FunctionKind::TopLevel, span, tree.is_strict, emitter.finish()?)))
}

/// Where a `var` of a script or a sloppy `eval` goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum VarHome {
    Global,
    /// A variable that the enclosing function declares.
    Variable(Slot),
    /// The enclosing function's object for such variables.
    Object(Slot),
    /// A lexical declaration is in the way.
    Conflict,
}

impl<'a> Emitter<'a> {
    fn var_home(&mut self, name: Name) -> VarHome {
        for outer in self.scopes.outer.clone().iter().flat_map(ScopeLink::scopes) {
            let variable =
                outer.scope.variables.get(self.text(name)).filter(|variable| variable.kind != VariableKind::OwnName);
            match (variable, outer.scope.object.filter(|object| !object.is_with)) {
                (Some(variable), _) if variable.is_lexical => return VarHome::Conflict,
                (Some(variable), Some(_)) => return VarHome::Variable(self.outer_slot(outer.depth, variable.slot)),
                (None, Some(object)) => return VarHome::Object(self.outer_slot(outer.depth, object.slot)),
                (_, None) => {}
            }
        }
        VarHome::Global
    }

    /// Makes a closure of each top-level function, and passes it to `declare`.
    fn for_each_top_level_function(&mut self, declare: impl Fn(&mut Self, Name, Reg)) {
        let body = self.unit.tree.code.body;
        let functions =
            body.iter().filter_map(|s| if let Statement::Function(name, f) = *s { Some((name, f)) } else { None });
        let last: rustc_hash::FxHashMap<_, _> = functions.clone().map(|(name, f)| (name, f.signature.start)).collect();
        for (name, function) in functions.filter(|(name, function)| last[name] == function.signature.start) {
            self.with_temporaries(|this| {
                let closure = this.out.temporary();
                this.closure(closure, function, FunctionName::Text(b""), None);
                this.out.position = function.signature.start;
                declare(this, name, closure);
            });
        }
    }

    fn declare_globals(&mut self, variables: &[Variable], deletable: bool) {
        let (vars, lexical): (Vec<&Variable>, Vec<_>) = variables.iter().partition(|variable| variable.kind.is_var());
        for variable in lexical.iter().chain(&vars) {
            let kind = if variable.kind.is_var() { u32::from(variable.kind == VariableKind::Function) } else { 2 };
            self.out.position = variable.position;
            self.intrinsic(Intrinsic::CheckGlobalDeclaration, &[T(self.text(variable.name)), Int(kind)]);
        }
        for &(name, _) in self.scopes.block_functions {
            if self.var_home(name) == VarHome::Global {
                self.intrinsic(Intrinsic::DeclareGlobalBlockFunction, &[T(self.text(name)), Flag(deletable)]);
            }
        }
        for variable in lexical {
            let is_constant = variable.kind == VariableKind::Const;
            self.intrinsic(Intrinsic::DeclareGlobalLexical, &[T(self.text(variable.name)), Flag(is_constant)]);
        }
        self.for_each_top_level_function(|this, name, closure| {
            this.intrinsic(Intrinsic::DeclareGlobalFunction, &[T(this.text(name)), R(closure), Flag(deletable)]);
        });
        for variable in vars.iter().filter(|variable| variable.kind == VariableKind::Var) {
            self.intrinsic(Intrinsic::DeclareGlobalVar, &[T(self.text(variable.name)), Flag(deletable)]);
        }
    }

    fn declare_eval_vars(&mut self, vars: &[Variable]) {
        if let Some(variable) = vars.iter().find(|variable| self.var_home(variable.name) == VarHome::Conflict) {
            let message =
                format!("Identifier '{}' has already been declared", self.unit.tree.names.display(variable.name));
            let end = variable.position + self.text(variable.name).len() as u32;
            self.error = Some(Error::syntax(message, variable.position, end));
            return;
        }
        if self.var_home(Name::EMPTY) == VarHome::Global {
            return self.declare_globals(vars, true);
        }
        let block_functions = self.scopes.block_functions.iter().map(|function| function.0);
        for name in block_functions.chain(vars.iter().map(|variable| variable.name)) {
            let VarHome::Object(slot) = self.var_home(name) else { continue };
            self.with_temporaries(|this| {
                let (object, text, exists) = (this.out.temporary(), this.text(name), this.out.label());
                this.load_slot(object, slot);
                let value = this.intrinsic_value(Intrinsic::HasBinding, &[R(object), T(text), Flag(false)]);
                this.out.jump_if_truthy(value, true, exists);
                this.emit(I::LoadUndefined { dst: value });
                this.define(object, PropertyKey::Named(text), value);
                this.out.bind(exists);
            });
        }
        self.for_each_top_level_function(Self::store_outside);
    }

    /// Assigns a `var` of a script or a sloppy `eval` where it lives, whatever hides it.
    fn store_outside(&mut self, name: Name, value: Reg) {
        match self.var_home(name) {
            VarHome::Variable(Slot { context, depth, slot }) => self.emit(I::StoreSlot { context, depth, slot, value }),
            VarHome::Object(slot) => {
                let object = self.out.temporary();
                self.load_slot(object, slot);
                self.store(
                    Reference::Property { object, key: PropertyKey::Named(self.text(name)) },
                    value,
                    self.out.position,
                );
            }
            VarHome::Global => {
                let (text, end) = (self.text(name), self.out.label());
                let is_declared = self.intrinsic_value(Intrinsic::DeclareGlobalBlockFunction, &[T(text), Flag(true)]);
                self.out.jump_if_truthy(is_declared, false, end);
                let site = self.out.named_site(text);
                self.emit(I::StoreGlobal { site, value });
                self.out.bind(end);
            }
            VarHome::Conflict => {}
        }
    }

    /// Where a sloppy function in a block is declared, it is also copied to the `var` of its name.
    pub(super) fn export_block_function(&mut self, name: Name, parameters_start: u32) {
        if self.scopes.block_functions.binary_search_by_key(&parameters_start, |function| function.1).is_err() {
            return;
        }
        let value = self.implicit_value(name);
        match self.scopes.var_scope.and_then(|scope| self.scopes.binding_in(scope, name)) {
            Some(binding) => self.write(binding, value),
            None => self.store_outside(name, value),
        }
    }
}
