//! The shape of the source: imports go one way, and only `engine/` reaches into Bevy.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// The library's modules. Each may import only those before it.
const ORDER: &str = "noise problem assets quality packing cameras viewers schedule inheritance engine clock \
    switch lamp blocker sky index shadow indirect query tables material effect diagnostics shape prop camera panel";

/// What a game never needs to name, and the next Bevy is the most likely to change.
const INTERNALS: [&str; 14] = [
    "erased_render_asset",
    "render_phase",
    "PipelineCache",
    "PreparedMaterial",
    "MaterialProperties",
    "RenderMaterialInstances",
    "DirtySpecialization",
    "DefaultQueryFilters",
    "ExtractedView",
    "VisibleEntities",
    "Cascades,",
    "MESH_PIPELINE",
    ".computed",
    "take_extract",
];

type Module = Vec<String>;

/// The code of each module of a crate, without comments or unit tests.
struct Source(BTreeMap<Module, String>);

impl Source {
    fn of(root: &str) -> Self {
        let mut source = Self(BTreeMap::new());
        source.read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(root), &[]);
        source
    }

    fn read(&mut self, folder: &Path, module: &[String]) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let inner = [module, &[name.to_owned()]].concat();
            match name {
                "bin" | "tests" => {}
                _ if path.is_dir() => self.read(&path, &inner),
                _ => {
                    let text = fs::read_to_string(&path).unwrap();
                    let lines = text.split("mod tests {").next().unwrap().lines();
                    let code = lines.map(|line| line.split("//").next().unwrap());
                    let is_root = ["lib", "main", "mod"].contains(&name);
                    let module = if is_root { module.to_vec() } else { inner };
                    self.0.insert(module, code.collect::<Vec<_>>().join(" "));
                }
            }
        }
    }

    /// The module that defines what a path names, past any `use` of its parent's.
    fn home(&self, path: &[String]) -> Module {
        let depth = (0..=path.len()).rfind(|&depth| self.0.contains_key(&path[..depth])).unwrap();
        let (module, name) = (&path[..depth], path.get(depth));
        let is_child =
            |name: &String| self.0.contains_key(&[module, std::slice::from_ref(name)].concat());
        let mut uses = paths_after("use ", &self.0[module]).into_iter();
        match uses.find(|used| name.is_some() && used.last() == name && is_child(&used[0])) {
            Some(used) => self.home(&[module, &used].concat()),
            None => module.to_vec(),
        }
    }

    /// Which module imports which, where both have the same parent.
    fn imports(&self) -> BTreeSet<(Module, Module)> {
        let mut imports = BTreeSet::new();
        for (module, code) in self.0.iter().filter(|(module, _)| !module.is_empty()) {
            let near = paths_after("super::", code).into_iter();
            let near = near.map(|path| [&module[..module.len() - 1], &path].concat());
            for home in near.chain(paths_after("crate::", code)).map(|path| self.home(&path)) {
                if let Some(fork) = module.iter().zip(&home).position(|(from, to)| from != to) {
                    imports.insert((module[..=fork].to_vec(), home[..=fork].to_vec()));
                }
            }
        }
        imports
    }
}

/// Each path that follows `start`, with braces multiplied out.
fn paths_after(start: &str, code: &str) -> Vec<Vec<String>> {
    fn read(text: &mut &str) -> Vec<Vec<String>> {
        if let Some(inside) = text.strip_prefix('{') {
            let mut paths = Vec::new();
            *text = inside.trim_start();
            while !text.starts_with('}') {
                paths.extend(read(text));
                *text = text[text.find([',', '}']).unwrap()..].trim_start_matches([',', ' ']);
            }
            *text = &text[1..];
            return paths;
        }
        let end = text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap();
        let (name, rest) = text.split_at(end);
        *text = rest.strip_prefix("::").unwrap_or(rest);
        let tails = if rest.starts_with("::") { read(text) } else { vec![Vec::new()] };
        tails.into_iter().map(|tail| [vec![name.to_owned()], tail].concat()).collect()
    }
    code.match_indices(start).flat_map(|(at, _)| read(&mut &code[at + start.len()..])).collect()
}

#[test]
fn no_import_goes_in_a_circle_in_the_library_or_the_app() {
    for root in ["src", "src/bin/lamplighter"] {
        let mut imports = Source::of(root).imports();
        assert!(imports.len() > 50, "{root}");
        // Only the imports of a circle always have one before them and one after.
        for _ in 0..imports.len() {
            let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
            imports.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        }
        assert!(imports.is_empty(), "{root}: {imports:?}");
    }
}

#[test]
fn each_folder_imports_only_from_those_before_it() {
    let source = Source::of("src");
    let row = |name: &String| {
        let row = ORDER.split_whitespace().position(|it| it == name);
        row.unwrap_or_else(|| panic!("`{name}` has no place in the order"))
    };
    for (from, to) in source.imports().iter().filter(|(from, _)| from.len() == 1) {
        assert!(row(&to[0]) < row(&from[0]), "{from:?} imports {to:?}");
    }
    // The prelude, and what the public modules show of other folders, would be ways round that.
    for (module, code) in source.0.iter().filter(|(module, _)| !module.is_empty()) {
        for path in paths_after("crate::", code) {
            let folder = source.0.get(&path[..1]);
            let is_its_own = folder.is_some_and(|it| {
                path.get(1).is_none_or(|name| name == "self" || it.contains(name))
            });
            assert!(is_its_own, "{module:?} imports {path:?}");
        }
    }
}

#[test]
fn only_the_engine_folder_reaches_into_bevy() {
    let source = Source::of("src");
    for word in INTERNALS {
        let users: Vec<_> = source.0.iter().filter(|(_, code)| code.contains(word)).collect();
        let folders: BTreeSet<_> = users.iter().map(|(module, _)| module[0].as_str()).collect();
        assert_eq!(folders, ["engine"].into(), "{word}");
    }
}

#[test]
fn each_file_of_the_engine_folder_names_a_test_that_guards_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for path in fs::read_dir(root.join("src/engine")).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap();
        let named = text.split_once("Test: `").and_then(|(_, rest)| rest.split_once('`'));
        let Some((file, test)) = named.and_then(|(name, _)| name.split_once("::")) else {
            assert!(path.ends_with("mod.rs"), "{path:?} names no test");
            continue;
        };
        let tests = fs::read_to_string(root.join(format!("tests/all/{file}.rs"))).unwrap();
        assert!(tests.contains(test), "{file} has no test {test}");
    }
}
