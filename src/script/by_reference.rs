//! `ByReference`: the built-in functions that take their first argument by reference, and so may change it.
//!
//! They are read from the signatures in the engine, so the table follows whatever Rhai and simrun register.

use rhai::{Engine, FnPtr, FuncInfo};
use std::any::TypeId;
use std::cell::OnceCell;

struct Signature {
    name: String,
    arity: usize,
    takes_function: bool,
}

/// The table is filled on first use, because listing the signatures takes longer than starting a small script.
#[derive(Default)]
pub struct ByReference(OnceCell<Vec<Signature>>);

impl ByReference {
    /// Whether some function with this name and number of parameters takes the first by reference.
    pub fn contains(&self, engine: &Engine, name: &str, arity: usize) -> bool {
        self.overloads(engine, name, arity).next().is_some()
    }

    /// Whether such a function also takes a function of the script, as `map` does and `push` does not.
    pub fn calls_back(&self, engine: &Engine, name: &str, arity: usize) -> bool {
        self.overloads(engine, name, arity).any(|signature| signature.takes_function)
    }

    fn overloads(&self, engine: &Engine, name: &str, arity: usize) -> impl Iterator<Item = &Signature> {
        let sorted = self.0.get_or_init(|| signatures(engine));
        let first = sorted.partition_point(|known| (known.name.as_str(), known.arity) < (name, arity));
        sorted[first..].iter().take_while(move |known| known.name == name && known.arity == arity)
    }
}

fn signatures(engine: &Engine) -> Vec<Signature> {
    let describe = |FuncInfo { metadata, .. }: FuncInfo| {
        metadata.params_info.first().filter(|first| first.contains("&mut "))?;
        Some(Signature {
            name: metadata.name.to_string(),
            arity: metadata.num_params,
            takes_function: metadata.param_types[1..].contains(&TypeId::of::<FnPtr>()),
        })
    };
    let mut signatures = engine.collect_fn_metadata(None, describe, true);
    signatures.sort_by(|a, b| (&a.name, a.arity).cmp(&(&b.name, b.arity)));
    signatures
}
