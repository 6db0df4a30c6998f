//! Runs the Rhai that the repository holds: test scenes, example scripts, and the examples in the documentation.

use crate::common::{Outcome, Scratch, entries, files_with_extension, in_repository};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Checks every case, two at a time, and reports all failures together.
fn check_all<T: Sync>(cases: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!cases.is_empty(), "found nothing to run");
    let next = AtomicUsize::new(0);
    let work = || -> Vec<String> {
        let queue = std::iter::from_fn(|| cases.get(next.fetch_add(1, Ordering::Relaxed)));
        queue.filter_map(|case| check(case).err()).collect()
    };
    let mut failures = thread::scope(|scope| {
        let helper = scope.spawn(work);
        [work(), helper.join().unwrap()].concat()
    });
    failures.sort();
    assert!(failures.is_empty(), "{} of {} failed\n\n{}", failures.len(), cases.len(), failures.join("\n"));
}

fn verdict(passed: bool, name: impl std::fmt::Display, outcome: &Outcome) -> Result<(), String> {
    if passed { Ok(()) } else { Err(format!("{name}: exit status {:?}\n{}", outcome.status, outcome.stderr)) }
}

/// A folder named `modules` holds what scenes import, and no scenes.
fn scenes_under(folder: &Path) -> Vec<PathBuf> {
    let subfolders = entries(folder).into_iter().filter(|path| path.is_dir() && !path.ends_with("modules"));
    files_with_extension(folder, "rhai").into_iter().chain(subfolders.flat_map(|path| scenes_under(&path))).collect()
}

struct Example {
    place: String,
    code: String,
}

fn examples_in(page: &Path, language: &str) -> Vec<Example> {
    let text = fs::read_to_string(page).unwrap_or_else(|error| panic!("cannot read {}: {error}", page.display()));
    let mut lines = text.lines().enumerate();
    let mut examples = Vec::new();
    while let Some((index, _)) = lines.find(|(_, line)| line.trim().strip_prefix("```") == Some(language)) {
        let body: Vec<_> = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```").collect();
        examples.push(Example { place: format!("{}:{}", page.display(), index + 1), code: body.join("\n") });
    }
    examples
}

#[test]
fn test_scenes_pass() {
    check_all(&scenes_under(&in_repository("tests/scenes")), |scene| {
        let scratch = Scratch::default();
        let outcome = Outcome::of(scratch.simrun().arg(scene));
        verdict(outcome.status == Some(0), scene.display(), &outcome)
    });
}

#[test]
fn example_scripts_write_frames_without_a_warning() {
    check_all(&files_with_extension(&in_repository("scripts"), "rhai"), |script| {
        let scratch = Scratch::default();
        let outcome = Outcome::of(scratch.simrun().arg(script).args(["--frames", "3", "--out", "frames"]));
        let passed = outcome.status == Some(0) && outcome.stderr.is_empty() && scratch.names_in("frames").len() == 3;
        verdict(passed, script.display(), &outcome)
    });
}

fn pages() -> Vec<PathBuf> {
    [files_with_extension(&in_repository("docs"), "md"), vec![in_repository("README.md")]].concat()
}

#[test]
fn each_example_in_the_documentation_runs_by_itself() {
    let examples: Vec<_> = pages().iter().flat_map(|page| examples_in(page, "rhai")).collect();
    check_all(&examples, |example| {
        let scratch = Scratch::default();
        scratch.write("example.rhai", &example.code);
        let outcome = scratch.run(&["example.rhai"]);
        verdict(outcome.status == Some(0), &example.place, &outcome)
    });
}

/// The commands of a page run in order in one folder, where `scene.rhai` is the page's first scene. Those that build
/// with cargo are left to `.ci/`, and the Slurm script runs as each task of its array would.
#[cfg(unix)]
#[test]
#[ignore = "needs GNU parallel and ffmpeg"]
fn the_commands_in_the_documentation_work_and_a_split_render_equals_a_whole_one() {
    const STAND_INS: &str = r#"set -e
        cargo() { :; }
        sbatch() { for task in $(seq 0 $(sed -n 's/^#SBATCH --array=0-//p' "$1")); do SLURM_ARRAY_TASK_ID=$task bash -e "$1"; done; }
    "#;
    let folder_of_simrun = Path::new(crate::common::SIMRUN).parent().unwrap();
    check_all(&pages(), |page| {
        let (scratch, blocks) = (Scratch::default(), examples_in(page, "sh"));
        examples_in(page, "rhai").first().into_iter().for_each(|scene| scratch.write("scene.rhai", &scene.code));
        let commands: Vec<&str> =
            [STAND_INS].into_iter().chain(blocks.iter().map(|block| block.code.as_str())).collect();
        let mut bash = assert_cmd::Command::new("bash");
        bash.args(["-c", &commands.join("\n")]).current_dir(scratch.root()).timeout(crate::common::PATIENCE);
        bash.env("PATH", format!("{}:{}", folder_of_simrun.display(), std::env::var("PATH").unwrap()));
        let outcome = Outcome::of(bash.env("SIMRUN_NO_WINDOW", "1").env("HOME", scratch.root()));
        if page.ends_with("long-runs.md") && outcome.status == Some(0) {
            let frames = |folder: &str| {
                entries(&scratch.path(folder))
                    .into_iter()
                    .map(|path| (crate::common::name_of(&path), fs::read(path).unwrap()))
            };
            assert_eq!(frames("whole").count(), 60);
            ["split", "array"].into_iter().for_each(|folder| assert!(frames(folder).eq(frames("whole")), "{folder}"));
        }
        verdict(outcome.status == Some(0), page.display(), &outcome)
    });
}
