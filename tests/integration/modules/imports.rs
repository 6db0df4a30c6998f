//! Works out which file of `src/` imports from which. A re-export counts for the file that defines the item.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A path such as `crate::world::Volume`, by its segments.
pub type Segments = Vec<String>;

pub struct Module {
    pub file: PathBuf,
    /// What each name that `use` brings in stands for.
    aliases: BTreeMap<String, Segments>,
    /// The paths in its code and in its private `use` lines. Unit tests are left out.
    pub paths: Vec<Segments>,
}

/// The modules of the library, by their paths from `crate`.
pub struct Modules(pub BTreeMap<Segments, Module>);

impl Module {
    fn read(file: PathBuf) -> Self {
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().parse().unwrap();
        let mut module = Self { file, aliases: BTreeMap::new(), paths: Vec::new() };
        module.scan(code);
        module
    }

    fn scan(&mut self, code: TokenStream) {
        let (mut tokens, mut path, mut is_public) = (code.into_iter(), Segments::new(), false);
        let mut colons = 0;
        while let Some(token) = tokens.next() {
            if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') {
                colons += 1;
                continue;
            }
            if std::mem::take(&mut colons) != 2 || !matches!(token, TokenTree::Ident(_)) {
                self.paths.extend(Some(std::mem::take(&mut path)).filter(|path| path.len() > 1));
            }
            match token {
                TokenTree::Ident(word) if word == "use" => {
                    let tree = tokens.by_ref().take_while(|token| token.to_string() != ";").collect();
                    self.scan_use(tree, &[], std::mem::take(&mut is_public));
                }
                TokenTree::Ident(word) => {
                    is_public = word == "pub";
                    path.push(word.to_string());
                }
                TokenTree::Group(group) => self.scan(group.stream()),
                _ => {}
            }
        }
        self.paths.extend(Some(path).filter(|path| path.len() > 1));
    }

    fn scan_use(&mut self, tree: Vec<TokenTree>, prefix: &[String], is_public: bool) {
        for branch in tree.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty()) {
            let words = branch.iter().filter(|token| matches!(token, TokenTree::Ident(_))).map(ToString::to_string);
            let words: Segments = prefix.iter().cloned().chain(words).filter(|word| word != "self").collect();
            let path: Segments = words.iter().take_while(|word| *word != "as").cloned().collect();
            if let Some(TokenTree::Group(group)) = branch.last() {
                self.scan_use(group.stream().into_iter().collect(), &path, is_public);
                continue;
            }
            self.paths.extend((!is_public).then(|| path.clone()));
            if path.len() > 1 {
                self.aliases.insert(words.last().unwrap().clone(), path);
            }
        }
    }
}

impl Modules {
    pub fn read(src: &Path) -> Self {
        let mut modules = Self(BTreeMap::new());
        modules.add_folder(src, &["crate".into()]);
        modules
    }

    fn add_folder(&mut self, folder: &Path, parent: &[String]) {
        for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = file.file_stem().unwrap().to_str().unwrap().to_string();
            let own = [parent, std::slice::from_ref(&name)].concat();
            match name.as_str() {
                "main" | "tests" => {}
                _ if file.is_dir() => self.add_folder(&file, &own),
                "lib" | "mod" => _ = self.0.insert(parent.into(), Module::read(file)),
                _ => _ = self.0.insert(own, Module::read(file)),
            }
        }
    }

    /// The module that defines what `path` names inside `scope`, and whether the path names that module itself.
    fn resolve(&self, scope: &[String], path: &[String]) -> (Segments, bool) {
        let Some((first, rest)) = path.split_first() else { return (scope.into(), true) };
        let child = [scope, &path[..1]].concat();
        match (first.as_str(), self.0[scope].aliases.get(first)) {
            ("crate", _) => self.resolve(&scope[..1], rest),
            ("super", _) => self.resolve(&scope[..scope.len() - 1], rest),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.resolve(&child, rest),
            (_, Some(alias)) if alias[0] != *first || self.0.contains_key(&child) => {
                self.resolve(scope, &[alias, rest].concat())
            }
            _ if self.0.contains_key(&child) => (child, true),
            _ => (scope.into(), false),
        }
    }

    /// The other modules whose items this one uses, each with one such item.
    pub fn imports(&self, module: &[String]) -> BTreeMap<Segments, String> {
        let resolved = self.0[module].paths.iter().map(|path| (self.resolve(module, path), path.join("::")));
        let foreign = resolved.filter(|((owner, is_module), _)| !is_module && owner != module);
        foreign.map(|((owner, _), item)| (owner, item)).collect()
    }

    /// Each import from which further imports lead back to the importing file.
    pub fn circular_imports(&self) -> Vec<String> {
        let graph: BTreeMap<_, _> = self.0.keys().map(|module| (module, self.imports(module))).collect();
        let leads_to = |start: &Segments, goal: &Segments| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
            while let Some(module) = open.pop() {
                open.extend(graph[module].keys().filter(|next| seen.insert(*next)));
            }
            seen.contains(goal)
        };
        let edges = graph.iter().flat_map(|(from, imports)| imports.iter().map(move |(to, item)| (*from, to, item)));
        let circular = edges.filter(|(from, to, _)| leads_to(to, from));
        circular.map(|(from, to, item)| format!("{} -> {} ({item})", from[1..].join("/"), to[1..].join("/"))).collect()
    }
}
