//! The two functions of a module: its setup, and inside that its body.

use super::builder::add;
use super::scopes::{Location, Plan};
use super::*;
use crate::{ContextLayout, FunctionInfo, FunctionKind, Module, ModuleImport, ModuleRequest};
use kickdown_syntax::ast::{Import, Statement, VariableKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) fn module(unit: Unit) -> Result<Module> {
    let (interface, code) = (&unit.tree.module, &unit.tree.code);
    let exported: FxHashSet<_> = interface.local_exports.iter().map(|export| export.1).collect();
    let hoisted =
        code.body.iter().filter_map(|s| if let Statement::Function(name, _) = *s { Some(name) } else { None });
    let hoisted: FxHashSet<_> = hoisted.collect();
    let plans = code.scope.variables.iter().map(Plan::of).map(|mut plan| {
        let name = plan.variable.name;
        plan.is_cell = exported.contains(&name) || plan.variable.kind == VariableKind::Import;
        plan.variable.is_captured |= plan.is_cell || hoisted.contains(&name);
        plan.starts_as_hole &= !hoisted.contains(&name);
        plan
    });
    let (mut shared, own): (Vec<_>, Vec<_>) = plans.partition(|plan| plan.variable.is_captured);
    shared.push(Plan::hidden(Name::THIS));

    let mut setup = Emitter::new(unit, None, true);
    setup.enter_planned_scope(shared.clone(), false);
    let slots = setup.create_cells(&shared);
    setup.hoist_functions(code.body);
    let environment = setup.scopes.environment();
    let body = module_body(unit, setup.scopes.link(&environment), own)?;
    let src = setup.out.temporary();
    setup.new_closure(src, body, environment.context);
    setup.emit(I::Return { src });

    let text = |name| Text::from_wtf8(unit.tree.names.text(name));
    let import = |Import { request, name, at }| ModuleImport { request, name: name.map(text), position: at };
    let imported: FxHashMap<_, _> = interface.imports.iter().copied().collect();
    let passed_on = interface.local_exports.iter().filter_map(|(name, local)| Some((*name, *imported.get(local)?)));
    let local_exports = interface.local_exports.iter().filter(|(_, local)| !imported.contains_key(local));
    let requests = interface.requests.iter().map(|request| ModuleRequest {
        specifier: text(request.specifier),
        attributes: request.attributes.iter().map(|&(key, value)| (text(key), text(value))).collect(),
        position: request.at,
    });
    let indirect_exports = interface.indirect_exports.iter().copied().chain(passed_on);
    Ok(Module {
        setup: Arc::new(unit.synthetic(FunctionKind::TopLevel, 0..0, true, setup.finish()?)),
        has_top_level_await: interface.has_top_level_await,
        requests: requests.collect(),
        imports: interface.imports.iter().map(|&(local, what)| (slots[&local], import(what))).collect(),
        local_exports: local_exports.map(|&(name, local)| (text(name), slots[&local])).collect(),
        indirect_exports: indirect_exports.map(|(name, what)| (text(name), import(what))).collect(),
        star_exports: interface.star_exports.as_slice().into(),
    })
}

/// `own` are the variables that only the body's statements use.
fn module_body(unit: Unit, outer: Option<ScopeLink>, own: Vec<Plan>) -> Result<FunctionInfo> {
    let is_async = unit.tree.module.has_top_level_await;
    let mut emitter = Emitter::new(unit, outer, true);
    let body = |this: &mut Emitter<'_>| {
        this.enter_var_scope(&this.unit.tree.code.scope, own);
        this.statements(this.unit.tree.code.body);
        this.return_statement(None);
    };
    if is_async {
        emitter.enter_coroutine(true, false);
        emitter.async_function_body(body);
    } else {
        body(&mut emitter);
    }
    let span = 0..unit.source.text.len() as u32;
    Ok(FunctionInfo { is_async, ..unit.synthetic(FunctionKind::TopLevel, span, true, emitter.finish()?) })
}

impl Emitter<'_> {
    /// Makes the cells of the exports, and gives the slot of every cell, imported or exported.
    fn create_cells(&mut self, plans: &[Plan]) -> FxHashMap<Name, u32> {
        let (mut slots, value) = (FxHashMap::default(), self.out.temporary());
        for plan in plans {
            let Location::Cell(scopes::Slot { context, slot, .. }) = self.binding(plan.variable.name).location else {
                continue;
            };
            slots.insert(plan.variable.name, slot);
            if plan.variable.kind != VariableKind::Import {
                let layout = add(
                    &mut self.out.contexts,
                    ContextLayout { slot_count: 1, lexical_count: plan.starts_as_hole.into() },
                );
                self.emit(I::NewContext { dst: value, parent: context, layout });
                self.emit(I::InitSlot { context, slot, value });
            }
        }
        slots
    }
}
