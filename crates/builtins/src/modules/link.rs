//! Connecting imports to exports.

use super::evaluate::Status;
use super::*;

/// Loads all that a module needs, and links it. It fails if the loader has to be waited for.
pub fn link(rt: &mut Runtime, root: Module) -> JsResult<()> {
    if try_link(rt, root)? {
        return Ok(());
    }
    let message = format!("The imports of {} have to be waited for; use import_async", root.source.name);
    Err(rt.throw_error_at(ErrorKind::Error, &message, None))
}

/// Gives false while the loader is at work. Then, and after an error, none of the modules counts as linked.
/// <https://tc39.es/ecma262/#sec-moduledeclarationlinking>
pub(super) fn try_link(rt: &mut Runtime, root: Module) -> JsResult<bool> {
    let mut is_loaded = true;
    let (mut pending, mut seen, mut unlinked) = (vec![root], HashSet::new(), Vec::new());
    while let Some(module) = pending.pop() {
        if module.progress.status.get() == Status::Unlinked && seen.insert(module) {
            is_loaded &= load::load_dependencies(rt, module)?;
            pending.extend(module.dependencies.borrow().iter().rev());
            unlinked.push(module);
        }
    }
    if !is_loaded {
        return Ok(false);
    }
    // Dependencies go first, so that an error points to the declaration at fault and not to one that relies on it.
    for &module in unlinked.iter().rev() {
        let Some(code) = &module.code else { continue };
        for (_, import) in &code.indirect_exports {
            imported_cell(rt, module, import)?;
        }
        for (slot, import) in &code.imports {
            let cell = imported_cell(rt, module, import)?;
            rt.reassign_slot(load::context_of(module.body), *slot, cell.into());
        }
    }
    unlinked.iter().for_each(|module| module.progress.status.set(Status::Linked));
    Ok(true)
}

fn imported_cell(rt: &mut Runtime, importer: Module, import: &ModuleImport) -> JsResult<Gc<Context>> {
    let exporter = importer.dependency(import.request);
    let Some(name) = &import.name else { return Ok(namespace::cell(rt, exporter)) };
    resolve_export(rt, exporter, name).map_err(|failure| {
        let complaint = match failure {
            Unresolved::Missing => "does not provide an export named",
            Unresolved::Ambiguous => "contains conflicting star exports for name",
        };
        let code = importer.code.as_ref().expect("only code imports");
        let (specifier, source) = (&code.requests[import.request as usize].specifier, &importer.source.name);
        let message = format!("The module '{specifier}' imported from {source} {complaint} '{name}'");
        rt.throw_error_at(ErrorKind::Syntax, &message, Some(importer.location(import.position)))
    })
}

pub(super) enum Unresolved {
    Missing,
    Ambiguous,
}

/// Finds every binding that the name leads to. There must be exactly one.
/// <https://tc39.es/ecma262/#sec-resolveexport>
pub(super) fn resolve_export(rt: &mut Runtime, module: Module, name: &Text) -> Result<Gc<Context>, Unresolved> {
    let (mut pending, mut seen, mut found) = (vec![(module, name)], HashSet::new(), None);
    let default = default_name();
    while let Some((module, name)) = pending.pop() {
        let cell = match module.get().exports.get(name) {
            Some(Export::Local(cell)) => *cell,
            Some(Export::Indirect(ModuleImport { request, name: None, .. })) => {
                namespace::cell(rt, module.dependency(*request))
            }
            Some(Export::Indirect(ModuleImport { request, name: Some(original), .. })) => {
                pending.extend(seen.insert((module, name)).then(|| (module.dependency(*request), original)));
                continue;
            }
            None => {
                let mut stars = module.star_exports().map(|star| (star, name)).peekable();
                if stars.peek().is_some() && *name != default && seen.insert((module, name)) {
                    pending.extend(stars);
                }
                continue;
            }
        };
        if *found.get_or_insert(cell) != cell {
            return Err(Unresolved::Ambiguous);
        }
    }
    found.ok_or(Unresolved::Missing)
}

/// The names that may be exported: those that resolve are.
/// <https://tc39.es/ecma262/#sec-getexportednames>
pub(super) fn candidate_names<'a>(root: Module) -> HashSet<&'a Text> {
    let (mut pending, mut seen, mut names) = (vec![root], HashSet::new(), HashSet::new());
    while let Some(module) = pending.pop() {
        if seen.insert(module) {
            names.extend(module.get().exports.keys());
            pending.extend(module.star_exports());
        }
    }
    names
}
