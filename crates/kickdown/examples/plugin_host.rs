//! Runs plugins that it does not trust, each in a runtime of its own, with limits.

use kickdown::{Class, Function, Result, Runtime, Serde};
use std::time::Duration;

#[derive(serde::Serialize)]
struct Order {
    item: &'static str,
    cents: u32,
}

/// What a plugin may do to an order.
#[derive(Default)]
struct Adjustments {
    discount: u32,
    notes: Vec<String>,
}

const PLUGINS: [(&str, &str); 4] = [
    ("sale", "(order, out) => { out.discount = Math.round(order.cents / 10); out.note(`10% off ${order.item}`) }"),
    ("typo", "(order, out) => out.note(order.customer.name)"),
    ("stuck", "() => { for (;;); }"),
    ("greedy", "() => { for (const all = []; ; ) all.push({}) }"),
];

fn apply(name: &str, source: &str, order: &Order) -> Result<Adjustments> {
    let mut rt = Runtime::builder().timeout(Duration::from_millis(500)).memory_limit(16 << 20).build();
    rt.new_class(
        Class::new("Adjustments")
            .setter("discount", |this: &mut Adjustments, cents: u32| this.discount = cents)
            .method("note", |this: &mut Adjustments, note: String| this.notes.push(note)),
    )?;
    let plugin: Function = rt.eval_named(name, source)?;
    let adjustments = rt.new_instance(Adjustments::default())?;
    plugin.call::<()>(&mut rt, (Serde(order), &adjustments))?;
    adjustments.with(&mut rt, std::mem::take)
}

fn main() {
    for (name, source) in PLUGINS {
        match apply(name, source, &Order { item: "tea", cents: 450 }) {
            Ok(Adjustments { discount, notes }) => println!("{name}: {discount} cents off, {notes:?}"),
            Err(error) => println!("{name} failed: {error}"),
        }
    }
}
