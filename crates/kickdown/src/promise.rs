//! Promises, and the futures of async host functions. Nothing here needs a particular executor.

use crate::object::object_handle;
use crate::{Context, Error, FromJs, Function, IntoArguments, IntoJs, Object, Result, Value};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use kickdown_builtins::promise::{self, Status};
use std::pin::Pin;
use std::task::Poll;

/// What a finished future has left to do in the runtime.
pub(crate) type Completion = Box<dyn FnOnce(&mut Context) -> Result<()> + Send>;
pub(crate) type Tasks = FuturesUnordered<Pin<Box<dyn Future<Output = Completion> + Send>>>;

object_handle! {
    /// A handle of a promise.
    Promise, "a promise", |raw| raw.data::<promise::Promise>().is_some()
}

impl Promise {
    fn inner(&self, cx: &Context) -> Result<promise::Handle> {
        Ok(self.raw(cx)?.to().expect("the handle is a promise's"))
    }

    /// What it was fulfilled or rejected with, or `None` while it is pending.
    pub fn result<T: FromJs>(&self, cx: &mut Context) -> Option<Result<T>> {
        let read = |cx: &mut Context| match self.inner(cx)?.state() {
            (Status::Pending, _) => Ok(None),
            (Status::Fulfilled, value) => cx.convert(|_| Ok(value)).map(Some),
            (Status::Rejected, reason) => Err(Error::from_exception(cx, reason, None)),
        };
        cx.enter(read).transpose()
    }

    /// Drives the runtime's async host functions until the promise settles. It fails if nothing is left that could
    /// settle it.
    ///
    /// The runtime's limits hold whenever script code runs. They do not cover the waiting: for that, use your
    /// executor's timeout. Dropping the future is safe, and leaves the work for the next wait.
    pub async fn wait<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        promise::mark_handled(self.inner(cx)?);
        loop {
            if let Some(result) = self.result(cx) {
                return result;
            } else if !cx.run_next_task().await? {
                return Err(Error::msg("the promise can never settle, since nothing is left to run"));
            }
        }
    }
}

impl Context {
    /// A promise of what a future gives. It makes progress only while something [waits](Promise::wait).
    pub fn new_promise<T: IntoJs + Send + 'static>(
        &mut self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Result<Promise> {
        let handle = self.enter(|cx| {
            let promise = promise::new(cx.engine()).object();
            Ok(Promise::assume(Object::of(cx, promise)))
        })?;
        let target = handle.clone();
        let settle = move |output: T| {
            Box::new(move |cx: &mut Context| {
                let (promise, outcome) = (target.inner(cx)?, cx.raw_from(output));
                cx.attempt(|rt| {
                    let outcome = outcome.map_err(|error| error.throw(rt));
                    promise::complete(rt, promise, outcome)
                })
            }) as Completion
        };
        self.host().tasks.push(Box::pin(async move { settle(future.await) }));
        Ok(handle)
    }

    /// Waits for one future to finish, and runs what follows from that. Gives whether there was one.
    async fn run_next_task(&mut self) -> Result<bool> {
        self.start_module_fetches();
        let Some(completion) = std::future::poll_fn(|waker| self.host().tasks.poll_next_unpin(waker)).await else {
            return Ok(false);
        };
        self.enter(completion)?;
        // Futures that are always ready must not keep the executor from its other work.
        let mut has_yielded = false;
        let yield_once = |waker: &mut std::task::Context| {
            if std::mem::replace(&mut has_yielded, true) {
                return Poll::Ready(Ok(true));
            }
            waker.waker().wake_by_ref();
            Poll::Pending
        };
        std::future::poll_fn(yield_once).await
    }

    /// Drives the async host functions until none is left.
    pub async fn run_until_idle(&mut self) -> Result<()> {
        while self.run_next_task().await? {}
        Ok(())
    }

    /// The value, or if it is a promise what that comes to.
    async fn settled<T: FromJs>(&mut self, value: Value) -> Result<T> {
        match Promise::from_js(value.clone(), self) {
            Ok(promise) => promise.wait(self).await,
            Err(_) => value.to(self),
        }
    }

    /// Like [`Context::eval`], and if the last value is a promise, [waits](Promise::wait) for it.
    ///
    /// ```
    /// # tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
    /// let mut rt = kickdown::Runtime::new();
    /// rt.set_async_function("double", |n: i32| async move { n * 2 })?;
    /// assert_eq!(rt.eval_async::<i32>("double(10).then(n => n + 1)").await?, 21);
    /// # Ok::<(), kickdown::Error>(()) }).unwrap();
    /// ```
    pub async fn eval_async<T: FromJs>(&mut self, source: &str) -> Result<T> {
        let value = self.eval(source)?;
        self.settled(value).await
    }
}

impl Function {
    /// Like [`Function::call`], and if the result is a promise, [waits](Promise::wait) for it.
    pub async fn call_async<T: FromJs>(&self, cx: &mut Context, arguments: impl IntoArguments) -> Result<T> {
        let value = self.call(cx, arguments)?;
        cx.settled(value).await
    }
}
