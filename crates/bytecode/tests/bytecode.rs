//! Each file in `listings` holds cases: a `>` line of source, then the listing of every function in it.
//! Run with `UPDATE_LISTINGS=1` to rewrite them.

use kickdown_bytecode::*;
use std::fmt::Write;
use std::sync::Arc;

type Compiled = (Arc<FunctionInfo>, Arc<Bytecode>);

fn options() -> Options<'static> {
    let marker = 0u8;
    let stack_limit = Box::leak(Box::new((std::ptr::from_ref(&marker).addr() - (512 << 10)).into()));
    Options { stack_limit, memory_limit: usize::MAX, validate_regexp: &|_, _| Ok(()) }
}

fn source(text: &str) -> Arc<Source> {
    Source::new("test".into(), text.as_bytes().into())
}

/// Compiles and verifies a function and all those inside it.
fn all_functions(function: &Arc<FunctionInfo>) -> Result<Vec<Compiled>, CompileError> {
    let (mut compiled, mut pending) = (Vec::new(), vec![function.clone()]);
    while let Some(function) = pending.pop() {
        let bytecode = function.bytecode(options().stack_limit)?.clone();
        assert_eq!(bytecode.verify(), Ok(()));
        pending.extend(bytecode.functions.iter().rev().cloned());
        compiled.push((function, bytecode));
    }
    Ok(compiled)
}

fn script(text: &str) -> Result<Vec<Compiled>, CompileError> {
    all_functions(&compile_script(&source(text), options())?)
}

#[test]
fn listings() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/listings")).unwrap() {
        let path = entry.unwrap().path();
        let (expected, mut actual) = (std::fs::read_to_string(&path).unwrap(), String::new());
        for line in expected.lines().filter(|line| line.starts_with(['>', '#'])) {
            writeln!(actual, "{line}").unwrap();
            let Some(text) = line.strip_prefix('>') else { continue };
            for (function, bytecode) in &script(text).unwrap()[1..] {
                write!(actual, "function {:?}\n{bytecode}", function.name.to_string()).unwrap();
            }
            actual.push('\n');
        }
        if std::env::var_os("UPDATE_LISTINGS").is_some() {
            std::fs::write(&path, actual).unwrap();
        } else {
            assert!(actual == expected, "{} should be:\n{actual}", path.display());
        }
    }
}

#[test]
fn only_reads_arguments() {
    for (function, expected) in [
        ("function f(a) { return arguments[arguments.length - 1] + g.apply(this, arguments) }", true),
        ("function f(a) { 'use strict'; a = 1; return arguments[0] }", true),
        ("function f(a) { a = 1; return arguments[0] }", false),
        ("function f() { arguments[0] = 1 }", false),
        ("function f() { arguments[0]() }", false),
        ("function f() { g(arguments) }", false),
        ("function f() { return () => arguments[0] }", false),
        ("function f() { eval(arguments[0]) }", false),
    ] {
        assert_eq!(script(function).unwrap()[1].1.only_reads_arguments, expected, "{function}");
    }
}

#[test]
fn deep_nesting_is_an_error() {
    let nests = [("(", ")"), ("[", "]"), ("{", "}"), ("!", ""), ("a=>", ""), ("x=", ""), ("x**", ""), ("new ", "")];
    let more = [("`${", "}`"), ("function f(){", "}"), ("class A extends ", "{}"), ("", ".x"), ("", "()"), ("", "?.x")];
    for (open, close) in nests.into_iter().chain(more) {
        let text = format!("{}x{}", open.repeat(100_000), close.repeat(100_000));
        assert_eq!(script(&text).unwrap_err().kind, ErrorKind::TooDeep, "{open}x{close}");
    }
}

#[test]
fn long_flat_code_compiles() {
    let repeated = [("x", "+x", ""), ("x", "||x", ""), ("x", ",x", ""), ("", "if(x);else ", ";"), ("f(", "x,", ")")];
    for (before, item, after) in repeated {
        let text = format!("function f(x){{{before}{}{after}}}", item.repeat(100_000));
        assert!(script(&text).unwrap()[1].1.register_count < 100, "{item}");
    }
    let variables: String = (0..70_000).map(|index| format!("let v{index};")).collect();
    assert_eq!(script(&format!("function f(){{{variables}}}")).unwrap()[1].1.contexts.len(), 1);
}

#[test]
fn eval_sees_the_scopes_around_it() {
    let functions = script("function f(a) { let b; eval(a) } class C { #p; m() { eval('') } }").unwrap();
    let sites: Vec<_> = functions.iter().flat_map(|(_, bytecode)| &bytecode.eval_sites).collect();
    let eval =
        |text, site: usize| compile_eval(&source(text), Some(sites[site]), options()).map_err(|error| error.message);
    let listing = eval("a", 0).unwrap().bytecode(options().stack_limit).unwrap().to_string();
    assert!(listing.contains("LoadSlot") && !listing.contains("LoadGlobal"), "{listing}");
    assert_eq!(eval("var b", 0).unwrap_err(), "Identifier 'b' has already been declared");
    assert!(eval("this.#p; super.x", 1).is_ok());
    assert!(eval("this.#p", 0).is_err() && eval("super.x", 0).is_err());
}

#[test]
fn dynamic_functions_keep_parameters_and_body_apart() {
    let compile = |parameters: &str, body: &str| {
        compile_dynamic_function("function", parameters.as_bytes(), body.as_bytes(), options())
    };
    let function = &all_functions(&compile("a, b // note", "return a").unwrap()).unwrap()[1].0;
    assert_eq!((function.name.to_string().as_str(), function.length), ("anonymous", 2));
    assert!(compile("/*", "*/) {").is_err());
    assert!(compile("", "}; function g() {").is_err());
}

#[test]
fn modules_describe_their_imports_and_exports() {
    let text = "import a, * as n from 'm'; export { a as b }; export let c = await n; export * from 'o'";
    let module = compile_module(&source(text), options()).unwrap();
    let imports: Vec<_> = module.imports.iter().map(|(_, import)| import.name.as_ref().map(Text::to_string)).collect();
    assert_eq!(imports, [Some("default".into()), None]);
    assert_eq!(module.local_exports.iter().map(|export| export.0.to_string()).collect::<Vec<_>>(), ["c"]);
    assert_eq!(module.indirect_exports.iter().map(|export| export.0.to_string()).collect::<Vec<_>>(), ["b"]);
    assert_eq!(*module.star_exports, [1]);
    assert!(module.has_top_level_await && all_functions(&module.setup).unwrap()[1].0.is_async);
}

#[test]
fn the_verifier_refuses_an_unwritten_register() {
    let mut code = Vec::new();
    Instruction::Return { src: Reg(3) }.encode(&mut code);
    let bytecode = Bytecode { code: code.into(), register_count: 4, ..Bytecode::default() };
    assert_eq!(bytecode.verify(), Err("r3 may be read before it is written".into()));
    assert_eq!(Bytecode { parameter_count: 1, ..bytecode }.verify(), Ok(()));
}
