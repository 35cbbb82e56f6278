//! Renders React pages on a pool of threads. The bundle is parsed once, and each thread has a runtime.
//!
//! ```sh
//! cd crates/kickdown/examples/react && npm install && npm run bundle
//! cargo run --release --example react_pool -- bundle.js
//! ```

use kickdown::{Function, Result, Runtime, Script, Serde};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

const PAGE_COUNT: u32 = 10_000;

#[derive(serde::Serialize)]
struct Props {
    title: String,
    items: Vec<u32>,
}

/// Renders pages until none is left, and gives the last.
fn work(bundle: &Script, next_page: &AtomicU32) -> Result<String> {
    let mut rt = Runtime::builder().timeout(Duration::from_secs(1)).memory_limit(128 << 20).build();
    rt.run::<()>(bundle)?;
    let (render, mut html) = (rt.get::<Function>("render")?, String::new());
    while let page @ ..PAGE_COUNT = next_page.fetch_add(1, Ordering::Relaxed) {
        html = render
            .call(&mut rt, (Serde(Props { title: format!("Page <{page}>"), items: (page..page + 3).collect() }),))?;
    }
    Ok(html)
}

fn main() -> Result<()> {
    let path = std::env::args().nth(1).ok_or("give the path of the bundle")?;
    let bundle = Script::compile(&path, std::fs::read_to_string(&path)?)?;
    let (next_page, start, threads) = (AtomicU32::new(0), Instant::now(), std::thread::available_parallelism()?.get());
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(|| work(&bundle, &next_page))).collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().expect("no worker panics").map(|html| println!("{html}")))
    })?;
    println!("{PAGE_COUNT} pages on {threads} threads in {:.0?}", start.elapsed());
    Ok(())
}
