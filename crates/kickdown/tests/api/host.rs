//! Host functions and classes.

use crate::stressed;
use kickdown::{Class, Context, ErrorKind, Function, Instance, Rest, Result, Runtime};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

#[test]
fn errors_cross_in_both_directions() -> Result<()> {
    let mut rt = stressed();
    rt.set_function("parse", |text: String| text.parse::<i32>().map_err(kickdown::Error::new))?;
    rt.set_function("apply", |cx: &mut Context, f: Function| f.call::<i32>(cx, ()))?;
    rt.set_function("sum", |Rest(numbers): Rest<f64>| numbers.iter().sum::<f64>())?;
    let mut caught =
        |source: &str| rt.eval::<String>(&format!("try {{ `${{{source}}}` }} catch (error) {{ `${{error}}` }}"));
    assert_eq!(caught("sum(parse('12'), apply(() => 3), 0.5)")?, "15.5");
    assert_eq!(caught("parse('x')")?, "Error: invalid digit found in string");
    assert_eq!(caught("sum(1, {})")?, "TypeError: argument 2: expected a number, found an object");
    assert_eq!(caught("apply(() => { throw ['as', 'thrown'] })")?, "as,thrown");
    assert!(caught("apply(function again() { return apply(again) })")?.starts_with("RangeError"));
    Ok(())
}

#[test]
fn hot_code_calls_the_host() -> Result<()> {
    let mut rt = Runtime::builder().stress(kickdown::Stress::Jit).build();
    rt.set_function("add", |a: f64, b: f64| a + b)?;
    assert_eq!(
        rt.eval::<f64>("let sum = 0; for (let i = 0; i < 1e5; i++) sum = add(sum, i / 2); sum")?,
        2_499_975_000.0
    );
    Ok(())
}

#[test]
fn a_panic_passes_the_script_and_leaves_the_runtime_usable() -> Result<()> {
    let mut rt = Runtime::new();
    rt.set_function("fail", || -> i32 { std::panic::resume_unwind(Box::new(42)) })?;
    let outcome =
        catch_unwind(AssertUnwindSafe(|| rt.eval::<()>("var ran = false; try { fail() } finally { ran = true }")));
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&42));
    assert!(!rt.eval::<bool>("ran")?);
    Ok(())
}

#[test]
fn dropping_the_error_does_not_let_a_stopped_script_go_on() -> Result<()> {
    let mut rt = Runtime::new();
    let handle = rt.interrupt_handle();
    rt.set_function("stop", move || handle.interrupt())?;
    rt.set_function("swallow", |cx: &mut Context, f: Function| f.call::<()>(cx, ()).is_err())?;
    let error = rt.eval::<()>("var ran = false; swallow(() => { stop(); for (;;); }); ran = true").unwrap_err();
    assert_eq!((error.kind(), rt.eval("ran")?), (ErrorKind::Interrupted, false));
    Ok(())
}

struct Account {
    balance: i64,
    _alive: Arc<()>,
}

fn with_accounts(alive: &Arc<()>) -> Result<Runtime> {
    let (mut rt, alive) = (stressed(), Arc::downgrade(alive));
    let class = Class::new("Account")
        .constructor(move |balance: i64| Ok(Account { balance, _alive: alive.upgrade().unwrap() }))
        .getter("balance", |this: &Account| this.balance)
        .setter("balance", |this: &mut Account, balance: i64| this.balance = balance)
        .method("update", |this: &mut Account, cx: &mut Context, change: Function| -> Result<()> {
            this.balance = change.call(cx, (this.balance,))?;
            Ok(())
        });
    rt.set_class(class).map(|()| rt)
}

#[test]
fn a_class_can_be_extended_and_checks_its_receiver() -> Result<()> {
    let alive = Arc::new(());
    let mut rt = with_accounts(&alive)?;
    let source = "class Savings extends Account { grow() { this.update(n => n * 2); return this } }
        var account = new Savings(1); account.balance += 2; account.grow()";
    assert_eq!(rt.eval::<Instance<Account>>(source)?.with(&mut rt, |account| account.balance)?, 6);
    let mut message = |source| rt.eval::<()>(source).unwrap_err().to_string();
    assert_eq!(
        message("Account.prototype.balance"),
        "TypeError: this: expected an instance of Account, found an object"
    );
    assert_eq!(message("Account(1)"), "TypeError: Account cannot be made without 'new'");
    assert_eq!(
        message("account.update(() => account.balance)"),
        "Error: the object is in use by a call that has not returned"
    );
    Ok(())
}

#[test]
fn rust_values_are_dropped_once() -> Result<()> {
    let alive = Arc::new(());
    let mut rt = with_accounts(&alive)?;
    rt.eval::<()>("var kept = new Account(0); for (let i = 0; i < 100; i++) new Account(i);")?;
    rt.collect_garbage();
    // The stack is scanned conservatively, so a few may linger.
    assert!((2..10).contains(&Arc::strong_count(&alive)));
    drop(rt);
    assert_eq!(Arc::strong_count(&alive), 1);
    Ok(())
}
