//! The modules of `src/` import one way: down the table of `docs/architecture.md`, and with no
//! cycle among the files of one folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// A module or an item, by its names from the crate's root.
type Names = Vec<String>;

#[derive(Default)]
struct Module {
    /// Every path that it mentions, as written.
    paths: Vec<Names>,
    /// What its `use` lines bring in, by the last name.
    imports: BTreeMap<String, Names>,
}

type Crate = BTreeMap<Names, Module>;

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    token.is_some_and(|token| token.to_string() == word)
}

/// The paths that begin at the first token. `a::{b, c}` gives two.
fn paths_at(tokens: &[TokenTree]) -> Vec<Names> {
    match tokens {
        [TokenTree::Group(group), ..] => {
            let inside = Vec::from_iter(group.stream());
            let entries = inside.split(|token| is_word(Some(token), ","));
            entries.flat_map(paths_at).collect()
        }
        [TokenTree::Ident(name), rest @ ..] => {
            let goes_on = is_word(rest.first(), ":") && is_word(rest.get(1), ":");
            let mut paths = if goes_on {
                paths_at(&rest[2..])
            } else {
                vec![]
            };
            if paths.is_empty() {
                paths.push(vec![]);
            }
            paths
                .iter_mut()
                .for_each(|path| path.insert(0, name.to_string()));
            paths
        }
        _ => vec![],
    }
}

impl Module {
    /// Works on tokens, so that it sees inside macros but not inside comments or strings.
    fn read(&mut self, stream: TokenStream) {
        let tokens = Vec::from_iter(stream);
        let mut index = 0;
        while index < tokens.len() {
            let before = |back: usize| tokens.get(index.checked_sub(back)?);
            match &tokens[index] {
                // In a return type, `use<…>` lists captures.
                TokenTree::Ident(word) if word == "use" && !is_word(tokens.get(index + 1), "<") => {
                    let paths = paths_at(&tokens[index + 1..]);
                    // Passing a name on is not depending on it.
                    if !is_word(before(1), "pub") && !is_word(before(2), "pub") {
                        self.paths.extend(paths.clone());
                    }
                    let named = |path: Names| (path[path.len() - 1].clone(), path);
                    self.imports.extend(paths.into_iter().map(named));
                    while !is_word(tokens.get(index), ";") {
                        index += 1;
                    }
                }
                TokenTree::Ident(_) if !(is_word(before(1), ":") && is_word(before(2), ":")) => {
                    let paths = paths_at(&tokens[index..]).into_iter();
                    self.paths.extend(paths.filter(|path| path.len() > 1));
                }
                TokenTree::Group(group) if !is_word(before(1), "tests") => {
                    self.read(group.stream())
                }
                _ => {}
            }
            index += 1;
        }
    }
}

fn parse(files: impl IntoIterator<Item = (String, String)>) -> Crate {
    let module = |(file, text): (String, String)| {
        let parts = file.trim_end_matches(".rs").split(['/', '\\']);
        let names = parts.filter(|part| !["mod", "lib"].contains(part));
        let mut module = Module::default();
        module.read(text.parse().unwrap());
        (names.map(String::from).collect(), module)
    };
    files.into_iter().map(module).collect()
}

/// The module that defines what a path names, through any re-exports. `None` for other crates.
fn home(modules: &Crate, from: &Names, path: &[String]) -> Option<Names> {
    let mut at = from.clone();
    for (index, name) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => at = child,
            _ => {
                return match modules[&at].imports.get(name) {
                    Some(source) if source[0] != *name => {
                        home(modules, &at, &[source, &path[index + 1..]].concat())
                    }
                    _ => (index > 0).then_some(at),
                };
            }
        }
    }
    Some(at)
}

/// Every import that goes against the order of the layers or closes a cycle.
fn faults(modules: &Crate, layers: &[&str]) -> Vec<String> {
    let uses = |(name, module): (&Names, &Module)| {
        let homes = module
            .paths
            .iter()
            .filter_map(|path| home(modules, name, path));
        (name.clone(), homes.filter(|home| home != name).collect())
    };
    let uses: BTreeMap<Names, BTreeSet<Names>> = modules.iter().map(uses).collect();
    let layer = |module: &Names| {
        let place = layers
            .iter()
            .position(|layer| Some(*layer) == module.first().map(|s| &**s));
        place.unwrap_or_else(|| panic!("{module:?} is not in the table of layers"))
    };
    let leads_to = |from: &Names, goal: &Names| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(module) = pending.pop() {
            pending.extend(uses[module].iter().filter(|&next| seen.insert(next)));
        }
        seen.contains(goal)
    };
    let mut faults = Vec::new();
    for (module, used) in uses.iter().filter(|(module, _)| !module.is_empty()) {
        for other in used {
            let [from, to] = [module, other].map(|names| names.join("::"));
            if layer(other) > layer(module) {
                faults.push(format!("{from} imports {to}, from a later layer"));
            } else if leads_to(other, module) {
                faults.push(format!("{from} imports {to}, which leads back to it"));
            }
        }
    }
    faults
}

#[test]
fn source_imports_only_earlier_layers_and_has_no_cycle() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&source)
        .into_iter()
        .filter_map(|entry| {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(&source).unwrap().to_str().unwrap();
            // Tests may import anything, and the program is a crate of its own.
            let counts =
                name.ends_with(".rs") && !name.contains("test") && !name.starts_with("bin");
            counts.then(|| (name.to_owned(), std::fs::read_to_string(&path).unwrap()))
        });
    let modules = parse(files);
    assert!(modules.len() > 50);

    let manual = include_str!("../docs/architecture.md").lines();
    let table = manual
        .skip_while(|line| !line.starts_with("| In `src/`"))
        .skip(2);
    let first_cells = table.map_while(|row| row.split('|').nth(1));
    let names = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let layers: Vec<&str> = names.map(|name| name.trim_end_matches('/')).collect();
    assert_eq!(faults(&modules, &layers), [""; 0]);
}

#[test]
fn imports_against_the_layers_are_found_however_they_are_written() {
    let faults_with = |low: &str| {
        let files = [
            ("lib.rs", "pub use high::Thing;"),
            ("high.rs", "pub struct Thing;"),
            ("low/mod.rs", "pub use second::Two;"),
            ("low/first.rs", low),
            ("low/second.rs", "use super::first::One;"),
        ];
        let modules = parse(files.map(|(name, text)| (name.into(), text.into())));
        faults(&modules, &["low", "high"]).len()
    };
    assert_eq!(faults_with("// crate::high\nuse core::{cmp, high};"), 0);
    assert_eq!(faults_with("use crate::{high::{self}};"), 1);
    assert_eq!(faults_with("use crate::Thing;"), 1);
    assert_eq!(faults_with("fn f(x: crate::Thing) {}"), 1);
    assert_eq!(faults_with("fn f() { m!(super::super::high::f()) }"), 1);
    assert_eq!(faults_with("use super::Two;"), 2);
}
