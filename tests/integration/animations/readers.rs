//! What other programs make of the files: Khronos's validator, and Blender. `.ci/run` installs both.

use crate::common::{Outcome, Scratch, in_repository};
use serde_json::Value;
use std::process::Command;

const EVERYTHING: &str = include_str!("everything.rhai");

#[test]
#[ignore = "needs the npm package gltf-validator in web/"]
fn the_validator_finds_nothing() {
    let scratch = Scratch::default();
    let still = format!("{EVERYTHING} save(volumes(), \"still.glb\");");
    scratch.eval(&still, &["--out", "everything.glb"]).succeeds();
    let mut names = vec!["everything.glb".to_string(), "still.glb".into(), "liquids.glb".into()];
    scratch.eval(include_str!("liquids.rhai"), &["--out", "liquids.glb"]).succeeds();
    for example in ["billiards_flat", "car", "clockwork", "creature", "flag", "sparks"] {
        let name = names.push_mut(format!("{example}.glb"));
        scratch.run(&["--example", example, "--frames", "4", "--out", name]).succeeds();
    }
    let mut node = Command::new("node");
    node.arg(in_repository("tests/integration/animations/validate.cjs")).args(names).current_dir(scratch.root());
    let output = node.env("NODE_PATH", in_repository("web/node_modules")).output().expect("cannot start node");
    assert_eq!(Outcome::from(output).succeeds(), "");
}

fn points(list: &Value) -> Vec<[f64; 3]> {
    serde_json::from_value(list.clone()).unwrap()
}

fn distance(a: &[f64; 3], b: &[f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-4, "{value} is not {expected}");
}

#[test]
#[ignore = "needs Blender's Python module bpy, in the Python that SIMRUN_PYTHON names"]
fn blender_shows_things_where_the_simulation_had_them() {
    let scratch = Scratch::default();
    let printed = scratch.eval(EVERYTHING, &["--out", "a.glb"]).succeeds();
    let simulated: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(simulated.len(), 7);
    let mut python = Command::new(std::env::var_os("SIMRUN_PYTHON").unwrap_or("python3".into()));
    python.arg(in_repository("tests/integration/animations/in_blender.py")).args(["a.glb", "seen.json", "30"]);
    python.args(simulated.iter().map(|state| state["frame"].to_string())).current_dir(scratch.root());
    Outcome::from(python.output().expect("cannot start Python")).ends_with(0, "");
    let seen: Vec<Value> = serde_json::from_slice(&std::fs::read(scratch.path("seen.json")).unwrap()).unwrap();

    for (state, seen) in simulated.iter().zip(&seen) {
        let (frame, objects) = (state["frame"].as_f64().unwrap(), &seen["objects"]);
        for (name, places) in state["places"].as_object().unwrap() {
            let (places, meshes) = (points(places), objects[name].as_array().map_or(0, Vec::len));
            assert_eq!(meshes, usize::from(!places.is_empty()), "{name} in frame {frame}");
            for place in places {
                let vertices = points(&objects[name][0]["points"]);
                let error = vertices.iter().map(|vertex| distance(vertex, &place)).fold(f64::MAX, f64::min);
                assert!(error < 1e-4, "{name} is {error} m from {place:?} in frame {frame}");
            }
        }
        for name in ["floor", "cord", "sparks", "dust", "fluid_1"] {
            assert_eq!(objects[name].as_array().map(Vec::len), Some(1), "{name} in frame {frame}");
        }
        let cloth = &objects["cloth"][0];
        assert!(points(&cloth["points"]).len() == 64 && cloth["pieces"] == 1 && cloth["is_smooth"] == true);
        assert_near(&seen["eye"][0], 1.0 + frame / 20.0);
        assert_near(&seen["fov"], 0.6 + frame / 300.0);
        for (name, input, expected) in [
            ("die", "Metallic", 1.0),
            ("die", "Roughness", 0.2),
            ("marble", "Transmission Weight", 1.0),
            ("marble", "IOR", 1.5),
            ("bob", "Emission Strength", 3.0),
            ("jelly", "Emission Strength", frame / 30.0),
            ("bob", "Alpha", 1.0 - frame / 100.0),
        ] {
            assert_near(&objects[name][0]["material"][input], expected);
        }
    }
    let [whole, torn] = [0, 6].map(|index| &seen[index]["objects"]["rag"][0]["points"]).map(points);
    assert!(torn.len() < whole.len(), "the rag has lost its pinned corner");
}
