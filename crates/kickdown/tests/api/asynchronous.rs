//! Promises, futures and modules.

use crate::stressed;
use kickdown::{Error, Function, ModuleFuture, ModuleKind, ModuleLoader, Result, Runtime};
use std::time::Duration;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn host_futures_run_side_by_side_in_a_spawned_task() -> Result<()> {
    let mut rt = stressed();
    // Neither call can finish until both have started.
    let meeting = std::sync::Arc::new(tokio::sync::Barrier::new(2));
    rt.set_async_function("meet", move |name: String| {
        let meeting = meeting.clone();
        async move {
            meeting.wait().await;
            name.to_uppercase()
        }
    })?;
    let both: Function = rt.eval("async (a, b) => (await Promise.all([meet(a), meet(b)])).join()")?;
    let task = tokio::spawn(async move { both.call_async::<String>(&mut rt, ("a", "b")).await });
    assert_eq!(task.await.unwrap()?, "A,B");
    Ok(())
}

#[tokio::test]
async fn waiting_ends_in_a_value_or_an_error() -> Result<()> {
    let mut rt = stressed();
    rt.set_async_function("fail", || async { Err::<(), _>(Error::msg("offline")) })?;
    rt.set_async_function("forever", std::future::pending::<()>)?;
    assert_eq!(rt.eval_async::<String>("fail().catch(error => error.message)").await?, "offline");
    assert_eq!(rt.eval_async::<()>("fail()").await.unwrap_err().to_string(), "Error: offline");
    assert!(rt.eval_async::<()>("new Promise(() => {})").await.unwrap_err().message().contains("never settle"));
    assert!(tokio::time::timeout(Duration::from_millis(1), rt.eval_async::<()>("forever()")).await.is_err());
    assert_eq!(rt.eval_async::<i32>("(async () => await 5)()").await?, 5);
    Ok(())
}

#[test]
fn an_unhandled_rejection_fails_the_call_or_reaches_the_hook() -> Result<()> {
    const SOURCE: &str = "Promise.reject('a'); Promise.reject('b').catch(() => {}); Promise.reject('c'); 1";
    let mut rt = stressed();
    assert_eq!(rt.eval::<i32>(SOURCE).unwrap_err().to_string(), "Uncaught 'a'");
    let (sender, seen) = std::sync::mpsc::channel();
    rt.on_unhandled_rejection(move |error| sender.send(error.message().to_string()).unwrap());
    assert_eq!(rt.eval::<i32>(SOURCE)?, 1);
    assert_eq!(seen.try_iter().collect::<Vec<_>>(), ["'a'", "'c'"]);
    Ok(())
}

struct SlowLoader;

impl ModuleLoader for SlowLoader {
    fn resolve(&self, specifier: &str, _importer: &str) -> Result<String, String> {
        Ok(specifier.into())
    }

    fn load_async(&self, name: &str, _kind: ModuleKind) -> Option<ModuleFuture> {
        let text = match name {
            "main" => Ok(
                "import { a } from 'a'; import { b } from 'b'; export const all = [a(), b, (await import('late')).default]",
            ),
            "a" => Ok("import { b } from 'b'; import 'main'; export const a = () => b + 1"),
            "b" => Ok(
                "import { base } from 'host'; import data from 'data' with { type: 'json' }; export const b = base + data",
            ),
            "data" => Ok("5"),
            "late" => Ok("export default 99"),
            "broken" => Ok("import 'missing'"),
            _ => Err("not on the server".to_string()),
        };
        Some(Box::pin(async move {
            tokio::task::yield_now().await;
            text.map(Into::into)
        }))
    }
}

#[tokio::test]
async fn modules_come_from_an_async_loader_and_from_rust() -> Result<()> {
    let mut rt = Runtime::builder().stress(kickdown::Stress::Gc).module_loader(SlowLoader).build();
    let exports = rt.new_object_from([("base", 10)])?;
    rt.define_module("host", &exports)?;
    assert!(rt.import("main").unwrap_err().message().contains("import_async"));
    assert_eq!(rt.import_async("main").await?.get::<Vec<i32>>(&mut rt, "all")?, [16, 15, 99]);
    assert_eq!(rt.import("b")?.get::<i32>(&mut rt, "b")?, 15);
    let error = rt.import_async("broken").await.unwrap_err();
    assert_eq!(error.message(), "Cannot import 'missing' from broken: not on the server");
    Ok(())
}
