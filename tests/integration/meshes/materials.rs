//! `materials: true`. A flat figure shows colours as they are, without light.

use super::gltf_file::GltfFile;
use super::model::{OBJ_FACES, OBJ_VERTICES};
use crate::common::Scratch;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

/// Two squares side by side.
const SQUARES: &str = "mtllib my paints.mtl\nv 0 0 0\nv 1 0 0\nv 2 0 0\nv 0 1 0\nv 1 1 0\nv 2 1 0
usemtl left one\nf 1 2 5 4\nusemtl right\nf 2 3 6 5\n";
const PAINTS: &str =
    "newmtl left one\nKd 1 0 0\nnewmtl right\nKd 0 0 0\nmap_Kd -s 2 2 -clamp off C:\\art\\sea blue.png\n";

fn png(rgba: [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, image::Rgba(rgba)).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The colours that are drawn at (0.25, 0.25) and (1.25, 0.25), on black.
#[track_caller]
fn colors(scratch: &Scratch, file: &str, then: &str) -> [[u8; 3]; 2] {
    let code = format!(
        "yes planar; background(\"black\"); let m = mesh(\"{file}\", #{{ materials: true }}); {then};
         view(#{{ aim: [1, 0.5, 0], ortho: 2 }}); save(shot(80, 80), \"shot.png\");"
    );
    scratch.eval(&code, &["--quiet"]).succeeds();
    let shot = scratch.picture("shot.png");
    [10, 50].map(|x| [0, 1, 2].map(|channel| shot[(x, 50)][channel]))
}

#[test]
fn each_face_of_an_obj_file_has_its_material_until_the_script_overrides_it() {
    let scratch = Scratch::default();
    scratch.write("a.obj", SQUARES);
    scratch.write("my paints.mtl", PAINTS);
    scratch.write("sea blue.png", png([0, 0, 255, 255]));
    for then in ["assert(volumes().len() == 1)", "compound([m])", "m.mass = 1; m.spring = 100"] {
        assert_eq!(colors(&scratch, "a.obj", then), [[255, 0, 0], [0, 0, 255]], "{then}");
    }
    assert_eq!(colors(&scratch, "a.obj", "m.color = \"cyan\""), [[0, 255, 255], [0, 0, 255]]);
}

#[test]
fn what_is_missing_is_named_but_only_if_materials_are_asked_for() {
    let scratch = Scratch::default();
    let load = || scratch.eval("mesh(\"a.obj\", #{ materials: true });", &[]);
    scratch.write("a.obj", SQUARES);
    scratch.eval("mesh(\"a.obj\");", &[]).succeeds();
    load().ends_with(0, "my paints.mtl (there is no such file)");
    scratch.write("my paints.mtl", PAINTS);
    load().ends_with(0, "sea blue.png (there is no such file)");
    scratch.write("my paints.mtl", "newmtl right\n");
    load().ends_with(0, "the material `left one`");
    scratch.write("a.obj", format!("{OBJ_VERTICES}{OBJ_FACES}"));
    load().ends_with(0, "has no materials");
}

#[test]
fn gltf_colours_are_linear_and_multiply() {
    let scratch = Scratch::default();
    scratch.write("skin.png", png([255, 0, 255, 0]));
    let color = |material: Value, image: &str, vertex_color: Option<[f32; 3]>, then: &str| {
        let file = GltfFile::tetrahedron_with(|file| {
            (file.json["materials"], file.json["textures"]) = (json!([material]), json!([{ "source": 0 }]));
            file.json["images"] = json!([{ "uri": image }]);
            file.primitive()["material"] = json!(0);
            vertex_color.into_iter().for_each(|color| file.set_attribute("COLOR_0", &[color; 4]));
        });
        scratch.write("a.glb", file.to_glb());
        colors(&scratch, "a.glb", then)[0]
    };
    let tinted = json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0.5, 0.5, 0] } });
    assert_eq!(color(tinted.clone(), "", None, ""), [255, 188, 188]);
    assert_eq!(color(tinted.clone(), "", Some([0.0, 1.0, 0.5]), ""), [0, 188, 137]);
    let shattered = color(tinted, "", Some([0.0, 1.0, 0.0]), "shatter(m, 3)");
    assert!(shattered[0] == 0 && shattered[1] > 150 && shattered[2] == 0, "{shattered:?}");

    let mut textured = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    let embedded = format!("data:image/png;base64,{}", STANDARD.encode(png([0, 255, 0, 255])));
    assert_eq!(color(textured.clone(), &embedded, None, ""), [0, 255, 0]);
    assert_eq!(color(textured.clone(), "skin.png", None, ""), [255, 0, 255]);
    textured["alphaMode"] = json!("MASK");
    assert_eq!(color(textured, "skin.png", None, ""), [0, 0, 0]);
}
