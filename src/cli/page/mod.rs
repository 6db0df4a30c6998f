//! `--out page.html`: `write` puts a scene and the files that it reads into the player, which is one page that holds
//! the engine. `web/` builds and installs the player.

mod inputs;

use super::arguments::Arguments;
use super::launch::Launcher;
use super::report::to_failure;
use crate::output;
use crate::page::Scene;
use crate::script::{Failure, Origin, Source};
use anyhow::Context;
use bytesize::ByteSize;
use std::path::{Path, PathBuf};

/// The element of the player that holds its scene, before and after the JSON.
const SCENE_ELEMENT: [&str; 2] = [r#"<script type="application/json" id="scene">"#, "</script>"];
const BUILD_ADVICE: &str = "to build and install it, run `web/build` in simrun's source folder";

pub fn write(launcher: &Launcher, path: &Path) -> Result<(), Failure> {
    let (arguments, files) = (launcher.arguments, &*launcher.host.files);
    refuse_other_outputs(arguments).map_err(to_failure)?;
    let player = Player::read().map_err(to_failure)?;
    output::check_writable(files, path).map_err(|error| to_failure(error.into()))?;
    let sources = launcher.sources().map_err(to_failure)?;
    let source = joined(&sources, path);
    let folder = sources.first().and_then(Source::folder).unwrap_or(Path::new(""));
    let scene = Scene {
        version: Scene::VERSION,
        files: inputs::collect(launcher, &source, folder)?,
        name: source.origin.to_string(),
        script: source.text,
        set: arguments.set.clone(),
        seed: (arguments.seed != 0).then(|| arguments.seed.to_string()),
        size: arguments.size.map(|size| [size.width as u32, size.height as u32]),
    };
    let page = player.with_scene(&scene);
    files
        .write(path, page.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
        .map_err(to_failure)?;
    let held: Vec<&str> = [scene.name.as_str()].into_iter().chain(scene.files.iter().map(|it| &*it.path)).collect();
    launcher.terminal.note(&format!("{} ({}) holds {}", path.display(), ByteSize(page.len() as u64), held.join(", ")));
    Ok(())
}

fn refuse_other_outputs(arguments: &Arguments) -> anyhow::Result<()> {
    let options = [
        ("--csv", arguments.csv.is_some()),
        ("--plot", arguments.plot.is_some()),
        ("--resume", arguments.resume),
        ("--window", arguments.window),
        ("--watch", arguments.watch),
        ("-i", arguments.interactive),
    ];
    match options.iter().find(|(_, is_given)| *is_given) {
        Some((option, _)) => anyhow::bail!("{option} cannot be used while writing a page, which plays the scene later"),
        None if arguments.scene.is_none() && arguments.example.is_none() && arguments.code.is_empty() => {
            anyhow::bail!("a page needs a scene: name a script, or - for standard input")
        }
        None => Ok(()),
    }
}

/// Joins the scene and the code of each `-e` into one script. Its name is a bare file name, since the page must not
/// tell where its author keeps their files.
fn joined(sources: &[Source], page: &Path) -> Source {
    let name = match sources.first().map(|source| &source.origin) {
        Some(Origin::File(path)) => path.clone(),
        Some(Origin::Typed(example)) if !example.starts_with('<') => format!("{example}.rhai").into(),
        _ => page.with_extension("rhai"),
    };
    let text = match sources {
        [only] => only.text.clone(),
        _ => sources.iter().map(|source| crate::script::syntax::terminated(&source.text) + "\n").collect(),
    };
    Source::new(Origin::File(name.file_name().unwrap_or_default().into()), &text)
}

/// The text of the player before and after the place of its scene.
struct Player {
    before: String,
    after: String,
}

impl Player {
    fn read() -> anyhow::Result<Self> {
        let installed =
            || Some(dirs::data_local_dir()?.join(concat!("simrun/player-", env!("CARGO_PKG_VERSION"), ".html")));
        let path = std::env::var_os("SIMRUN_PLAYER").map(PathBuf::from).or_else(installed).unwrap_or_default();
        let text = std::fs::read_to_string(&path).map_err(|cause| {
            anyhow::anyhow!("a page needs the player, and {} cannot be read: {cause}; {BUILD_ADVICE}", path.display())
        })?;
        let [start, end] = SCENE_ELEMENT;
        let parts = text.split_once(start).and_then(|(before, rest)| Some((before, rest.split_once(end)?.1)));
        let (before, after) =
            parts.with_context(|| format!("{} is not simrun's player; {BUILD_ADVICE}", path.display()))?;
        Ok(Self { before: before.into(), after: after.into() })
    }

    /// Escapes every `<`, so that no text of the scene can end its element or open a comment in it.
    fn with_scene(&self, scene: &Scene) -> String {
        let json = serde_json::to_string(scene).expect("a scene has only texts for keys").replace('<', r"\u003c");
        [&self.before, SCENE_ELEMENT[0], &json, SCENE_ELEMENT[1], &self.after].concat()
    }
}
