//! Replacements for Rhai's `pad`, `blob` and `sleep`, installed by `register`.
//!
//! One call of the originals could take any amount of memory or time. These respect the run's memory limit, and can be
//! interrupted.

use super::super::error::Halt;
use super::super::session::Session;
use super::super::{Outcome, fail};
use rhai::{Array, Blob, Dynamic, Engine, INT, ImmutableString};
use std::rc::Rc;
use std::time::Duration;

/// Appends copies of `item` until there are `length` items. A longer vector is left as it is.
fn pad<T: Clone>(session: &Session, items: &mut Vec<T>, length: INT, item: T) -> Outcome<()> {
    let missing = usize::try_from(length).unwrap_or(0).saturating_sub(items.len());
    session.memory.check(missing, size_of::<T>()).map_err(fail)?;
    items.reserve_exact(missing);
    // Each item may itself be large and slow to clone, so interrupts are checked for every one.
    for _ in 0..missing {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        items.push(item.clone());
    }
    Ok(())
}

fn pad_text(session: &Session, text: &mut ImmutableString, length: INT, padding: &str) -> Outcome<()> {
    let missing = usize::try_from(length).unwrap_or(0).saturating_sub(text.chars().count());
    session.memory.check(missing, padding.chars().map(char::len_utf8).max().unwrap_or(0)).map_err(fail)?;
    text.make_mut().extend(padding.chars().cycle().take(missing));
    Ok(())
}

fn blob(session: &Session, length: INT, byte: INT) -> Outcome<Blob> {
    let mut bytes = Blob::new();
    pad(session, &mut bytes, length, byte as u8).map(|()| bytes)
}

fn sleep(session: &Session, seconds: f64) -> Outcome<()> {
    let (system, start) = (&session.host.system, session.host.system.now());
    let remaining = || seconds - (system.now() - start).as_secs_f64();
    while let Ok(pause) = Duration::try_from_secs_f64(remaining().clamp(-1.0, 0.02))
        && !pause.is_zero()
    {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        system.sleep(pause);
    }
    Ok(())
}

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    macro_rules! replace {
        ($($name:literal => |$session:ident $(, $argument:ident: $kind:ty)*| $body:expr;)*) => {$(
            let $session = session.clone();
            engine.register_fn($name, move |$($argument: $kind),*| $body);
        )*};
    }
    replace! {
        "pad" => |it, items: &mut Array, length: INT, item: Dynamic| pad(&it, items, length, item);
        "pad" => |it, bytes: &mut Blob, length: INT, byte: INT| pad(&it, bytes, length, byte as u8);
        "pad" => |it, text: &mut ImmutableString, length: INT, padding: &str| pad_text(&it, text, length, padding);
        "pad" => |it, text: &mut ImmutableString, length: INT, letter: char| pad_text(&it, text, length, &letter.to_string());
        "blob" => |it, length: INT| blob(&it, length, 0);
        "blob" => |it, length: INT, byte: INT| blob(&it, length, byte);
        "sleep" => |it, seconds: f64| sleep(&it, if seconds.is_finite() { seconds } else { 0.0 });
        "sleep" => |it, seconds: INT| sleep(&it, seconds as f64);
    }
}
