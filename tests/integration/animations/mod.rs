//! Animated glTF files: `--out a.glb` and `record("a.glb")`.

pub mod file;
mod readers;

use crate::common::Scratch;
use file::GlbFile;

fn export(scene: &str, options: &[&str]) -> GlbFile {
    let scratch = Scratch::default();
    scratch.eval(scene, &[&["--quiet", "--out", "a.glb"], options].concat()).succeeds();
    GlbFile::read(&scratch, "a.glb")
}

#[test]
fn the_keys_of_the_chosen_frames_follow_a_fall() {
    let scene = "fps(20); gravity(10); ball(0.1, #{ name: \"stone\", mass: 1 }); yes dynamic; run(99);";
    let file = export(scene, &["--from", "3", "--every", "2", "--frames", "12"]);
    let [times, places] = file.keys("stone", "translation").unwrap();
    assert_eq!(times, [0.0, 0.1, 0.2, 0.3, 0.4]);
    for (time, place) in times.iter().zip(places.chunks(3)) {
        // Frame 3 shows the world after four steps.
        assert!((place[1] + 5.0 * (time + 0.2).powi(2)).abs() < 1e-5, "{place:?} at {time}");
    }
    assert!(file.keys("stone", "rotation").is_none());
}

#[test]
fn what_rests_has_no_keys_and_equal_shapes_share_a_mesh() {
    let scene = r#"gravity(9.81); ground();
        for (name, x) in ["a", "b"] { cube(1, #{ name: name, mass: 1, position: [2 * x, 0.5, 0], color: "red" }); }
        for (name, x) in ["c", "d"] { ball(1 + x, #{ name: name, position: [5 * x, 5, 5], color: "red" }); }
        cube(1, #{ name: "falling", mass: 1, position: [-2, 0.6, 0], color: "blue" });
        view(#{ eye: [0, 2, 9], aim: [0, 0, 0] }); yes dynamic; run(200);"#;
    let file = export(scene, &[]);
    for name in ["a", "b", "c", "camera"] {
        assert!(["translation", "rotation", "scale"].iter().all(|path| file.keys(name, path).is_none()), "{name}");
    }
    assert!((5..40).contains(&file.keys("falling", "translation").unwrap()[0].len()));
    assert!(file.node("a")["mesh"] == file.node("b")["mesh"] && file.node("c")["mesh"] == file.node("d")["mesh"]);
    assert_eq!(file.primitive("a")["attributes"], file.primitive("falling")["attributes"]);
}

#[test]
fn a_volume_shows_only_while_it_exists_and_is_visible() {
    let scene = r#"fps(1); cube(1); let b = ();
        fn F2() {
            if frame == 2 { b = cube(2, #{ name: "b" }); }
            if frame in 2..8 { b.visible = if frame == 4 { 0 } else { 1 }; }
            if frame == 8 { remove(b); }
        }
        run(10);"#;
    let [times, scales] = export(scene, &[]).keys("b", "scale").unwrap();
    assert_eq!(times, [0.0, 1.5, 3.5, 4.5, 7.5]);
    assert_eq!(scales.into_iter().step_by(3).collect::<Vec<_>>(), [0.0, 1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn the_file_of_a_cloth_grows_in_proportion_to_its_frames() {
    let size = |frames: &str| {
        let scratch = Scratch::default();
        let scene =
            "attach(vertex(grid(2, 2, 1, 1, #{ mass: 1, spring: [50, 0] }), 0)); gravity(9); yes dynamic; run(9999)";
        scratch.eval(scene, &["--out", "a.glb", "--frames", frames]).succeeds();
        scratch.path("a.glb").metadata().unwrap().len()
    };
    let (short, long) = (size("300"), size("1200"));
    assert!(long > 3 * short && long < 4 * short + short / 10, "{short} and {long} bytes");
}

#[test]
fn record_and_save_write_the_same_materials_and_welded_meshes() {
    let scratch = Scratch::default();
    let scene = r#"cube(1, #{ name: "gold", metal: 1, roughness: 0.25, shine: 0.5 });
        hull([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0.5, 0.5, 1]], #{ name: "gem", glass: 2, glow: 4 });
        record("moving.glb"); run(2); record(()); run(1); save(volumes(), "still.glb"); mesh("moving.glb");"#;
    scratch.eval(scene, &["--quiet"]).succeeds();
    assert_eq!(GlbFile::read(&scratch, "moving.glb").frame_count(), 2);
    for file in ["moving.glb", "still.glb"].map(|name| GlbFile::read(&scratch, name)) {
        let (gold, gem) = (file.material("gold"), &file.material("gem")["extensions"]);
        assert_eq!(gold["pbrMetallicRoughness"]["metallicFactor"], 1.0);
        assert_eq!(gold["pbrMetallicRoughness"]["roughnessFactor"], 0.25);
        assert_eq!(gold["extensions"]["KHR_materials_specular"]["specularFactor"], 0.5);
        assert_eq!(gem["KHR_materials_ior"]["ior"], 2.0);
        assert_eq!(gem["KHR_materials_emissive_strength"]["emissiveStrength"], 4.0);
        assert_eq!(file.vertex_count("gem"), 4 * 3 + 4);
    }
}

#[test]
fn an_error_keeps_the_frames_before_it_and_images_alone_are_refused() {
    let scratch = Scratch::default();
    scratch.eval("image(2, 2); run(1)", &["--out", "a.glb"]).ends_with(1, "no frame had a volume");
    assert!(scratch.names_in(".").is_empty());
    let scene = "ball(1); fn F2() { if frame == 5 { throw \"slip\"; } } run(9)";
    scratch.eval(scene, &["--out", "a.glb"]).ends_with(1, "slip");
    assert_eq!(GlbFile::read(&scratch, "a.glb").frame_count(), 5);
}

#[test]
fn a_file_that_would_pass_4_gb_is_refused_early_and_a_shorter_one_is_not() {
    let scratch = Scratch::default();
    let scene = "particles(picture(image(200, 200)), #{ mass: 1, speed: [1, 0, 0] }); gravity(1); \
                 fn F2() { radius vol(1) = 0.001 * (1 + frame); } yes dynamic; run(5000)";
    scratch.eval(scene, &["--out", "a.glb"]).ends_with(1, "would pass the 4 GB");
    assert!((9..20).contains(&GlbFile::read(&scratch, "a.glb").frame_count()));
    scratch.eval(scene, &["--out", "a.glb", "--frames", "20"]).succeeds();
}
