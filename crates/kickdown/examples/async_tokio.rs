//! A script that awaits Rust futures, on tokio.

use kickdown::{Result, Runtime};
use std::time::Duration;

async fn price_of(item: String) -> Result<u32> {
    tokio::time::sleep(Duration::from_millis(50)).await;
    match item.as_str() {
        "tea" => Ok(450),
        "scone" => Ok(300),
        _ => Err(format!("we have no {item}").into()),
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let mut rt = Runtime::builder().console(|_, line| println!("{line}")).build();
    rt.set_async_function("priceOf", price_of)?;
    let script = "(async () => {
        await priceOf('cake').catch(error => console.log(error.message));
        const prices = await Promise.all(['tea', 'scone'].map(item => priceOf(item)));
        return prices.reduce((a, b) => a + b);
    })()";
    // A runtime is `Send`, so any worker thread may run it.
    let total: u32 = tokio::spawn(async move { rt.eval_async(script).await }).await.map_err(kickdown::Error::new)??;
    println!("total: {total}");
    Ok(())
}
