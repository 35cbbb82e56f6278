//! Modules, through the command.

use std::path::Path;
use std::process::Command;

/// Saves the files in a folder of their own and runs the command there. Gives the status and both outputs.
fn run_in(folder: &str, files: &[(&str, &str)], args: &[&str]) -> (Option<i32>, String, String) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("modules").join(folder);
    for (name, text) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
    let output = Command::new(env!("CARGO_BIN_EXE_kickdown")).current_dir(folder).args(args).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// Runs the first file in every mode.
#[track_caller]
fn assert_prints(folder: &str, files: &[(&str, &str)], expected: &str) {
    for mode in ["--tier=interpreter", "--tier=optimizer", "--stress=jit", "--stress=deopt", "--stress=gc"] {
        assert_eq!(run_in(folder, files, &[mode, files[0].0]), (Some(0), expected.into(), String::new()), "{mode}");
    }
}

#[test]
fn a_cycle_shares_live_bindings() {
    let main = "import { count, bump } from './lib/counter.js';
        export function step() { return 2; }
        export let late = 1;
        let sum = 0;
        for (let i = 0; i < 1000; i++) bump(), sum += count;
        console.log(count, sum);";
    let counter = "import { step, late } from '../main.mjs';
        export let count = step();
        export function bump() { count += step(); }
        try { late; } catch (error) { console.log(error.name); }";
    assert_prints("cycle", &[("main.mjs", main), ("lib/counter.js", counter)], "ReferenceError\n2002 1003000\n");
}

#[test]
fn a_namespace_is_sorted_and_leaves_out_conflicts() {
    let files = [
        (
            "main.mjs",
            "import * as all from './all.js'; console.log(Object.keys(all).join(), all.self === all, Reflect.set(all, 'a', 0))",
        ),
        ("all.js", "export * from './b.js'; export * from './a.js'; export * as self from './all.js';"),
        ("a.js", "export const a = 1, both = 1; export default 1;"),
        ("b.js", "export const b = 2, both = 2; export { a } from './a.js';"),
    ];
    assert_prints("namespace", &files, "a,b,self true false\n");
}

#[test]
fn hot_code_sees_a_namespace_change() {
    let main = "import * as lib from './lib.js';
        const read = (object) => object.step;
        let sum = 0;
        for (let i = 0; i < 2e5; i++) sum += read(lib), i >= 1e5 && lib.set(2);
        console.log(sum, read({ step: 5 }), lib.absent);";
    let lib = "export let step = 1; export function set(value) { step = value; }";
    assert_prints("hot", &[("main.mjs", main), ("lib.js", lib)], "299999 5 undefined\n");
}

#[test]
fn top_level_await_holds_back_importers_only() {
    let files = [
        ("main.mjs", "import { value } from './slow.js'; import './quick.js'; console.log('main', await value);"),
        ("slow.js", "console.log('slow'); export const value = await Promise.resolve(7); console.log('resumed');"),
        ("quick.js", "console.log('quick');"),
    ];
    assert_prints("await", &files, "slow\nquick\nresumed\nmain 7\n");
}

#[test]
fn a_script_imports_from_its_own_folder() {
    let main = "(async () => {
        const all = await Promise.all([import('./once.js'), eval('import(`./once.js`)'), Function('return import(`../src/once.js`)')()]);
        console.log(new Set(all).size);
        for (const name of ['./throws.js', './throws.js', './absent.js']) await import(name).catch((error) => console.log(error.name));
    })()";
    let files = [
        ("src/main.js", main),
        ("src/once.js", "console.log('once')"),
        ("src/throws.js", "console.log('ran'); null.x"),
    ];
    assert_prints("dynamic", &files, "once\n1\nran\nTypeError\nTypeError\nError\n");
}

#[test]
fn json_and_import_meta() {
    let main = "import data from './é.json' with { type: 'json' };
        const again = await import('./é.json', { with: { type: 'json' } });
        console.log(data.list[1], again.default === data, import.meta.url.split('/').pop(), import.meta.filename.endsWith('my main.mjs'));";
    assert_prints(
        "json",
        &[("my main.mjs", main), ("é.json", "\u{feff}{ \"list\": [1, 2] }\r\n")],
        "2 true my%20main.mjs true\n",
    );
}

#[test]
fn failures_name_their_cause() {
    for (main, parts) in [
        ("import './absent.js'", &["main.js:1:", "Cannot import './absent.js' from ", "main.js: "][..]),
        ("import 'lodash'", &["'lodash'", "start with ./ or ../"]),
        ("import { b } from './a.js'", &["SyntaxError", "'./a.js'", "export named 'b'"]),
        ("import './broken.js'", &["broken.js:1:", "SyntaxError"]),
        ("import './bad.json'", &["with { type: 'json' }"]),
        ("import './bad.json' with { type: 'json' }", &["SyntaxError", "bad.json: "]),
        ("import './a.js' with { type: 'css' }", &["'css' is not supported"]),
        ("\nnull.x", &["main.js:2:6\nnull.x", "TypeError"]),
        ("await 0; throw new RangeError('late')", &["RangeError: late"]),
        ("await new Promise(() => {})", &["main.js", "never settled"]),
        ("Promise.reject(new RangeError('ignored'))", &["RangeError: ignored"]),
    ] {
        let files = [("main.js", main), ("a.js", "export let a"), ("broken.js", "let 1"), ("bad.json", "{")];
        let (status, _, stderr) = run_in("failures", &files, &["--module", "main.js"]);
        assert!(status == Some(1) && parts.iter().all(|part| stderr.contains(part)), "{main}: {status:?}\n{stderr}");
    }
}

#[test]
fn a_rejection_is_unhandled_only_once_the_jobs_have_run() {
    let status = |code| run_in("rejections", &[("main.js", code)], &["main.js"]).0;
    assert_eq!(status("Promise.reject(1)"), Some(1));
    assert_eq!(status("const p = Promise.reject(1); Promise.resolve().then(() => p.catch(() => {}))"), Some(0));
}
