//! `Transcript` records the REPL input that succeeded, so that `:save` can write a script with the same effect.

use crate::frame::Callback;
use crate::script::syntax::{Definition, definitions, renamed, terminated};

#[derive(Default)]
pub struct Transcript(Vec<String>);

impl Transcript {
    pub fn add(&mut self, code: &str) {
        if !code.trim().is_empty() {
            self.0.push(terminated(code));
        }
    }

    /// Joins the inputs into a script. In a script each function has one definition, which holds from the first line
    /// on. So a function that was later redefined is given a name of its own, and a callback that was defined after
    /// frames had run is installed at that point.
    pub fn script(&self) -> String {
        let mut entries = self.0.clone();
        let defined: Vec<Vec<Definition>> = self.0.iter().map(|code| definitions(code)).collect();
        let defines = |entry: usize, function: &Definition| {
            defined[entry].iter().any(|other| (&other.name, other.arity) == (&function.name, function.arity))
        };
        let runs_frames = |code: &String| {
            ["run", "interaction", "simulate"]
                .iter()
                .any(|word| code.split(|letter: char| !letter.is_alphanumeric()).any(|name| name == *word))
        };
        for (entry, function) in
            defined.iter().enumerate().flat_map(|(entry, all)| all.iter().map(move |function| (entry, function)))
        {
            let next = (entry + 1..defined.len()).find(|&later| defines(later, function));
            let slot =
                Callback::ALL.iter().position(|callback| callback.name() == function.name && function.arity == 0);
            let is_late =
                self.0[..entry].iter().any(runs_frames) || (0..entry).any(|earlier| defines(earlier, function));
            if next.is_some() || (slot.is_some() && is_late) {
                let name = format!("{}_{}", function.name, entry + 1);
                entries[entry..next.unwrap_or(defined.len())]
                    .iter_mut()
                    .for_each(|code| *code = renamed(code, function, &name));
                slot.into_iter().for_each(|slot| {
                    entries[entry].insert_str(0, &format!("interaction func({}) = Fn(\"{name}\");\n", slot + 1))
                });
            }
        }
        entries.into_iter().map(|code| code + "\n").collect()
    }
}
