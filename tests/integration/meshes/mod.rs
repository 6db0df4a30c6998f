//! Mesh files as exporters write them. Most hold the corner tetrahedron of a unit cube, whose volume is 1/6.

mod gltf;
mod gltf_file;
mod materials;
mod model;
mod obj;
mod stl;

use crate::common::Scratch;
use gltf_file::{GltfFile, IDENTITY};
use model::{OBJ_FACES, OBJ_VERTICES, text_stl};
use serde_json::json;

#[test]
fn the_tetrahedron_has_its_mass_however_it_is_written() {
    let scratch = Scratch::default();
    let write_gltf = |name: &str, change: &dyn Fn(&mut GltfFile)| {
        scratch.write(&format!("files/{name}.gltf"), GltfFile::tetrahedron_with(change).to_text());
    };
    write_gltf("custom_attr", &|file| file.set_attribute("_HEAT", &[[0.5f32]; 4]));
    write_gltf("empty_second_scene", &|file| file.json["scenes"] = json!([{ "nodes": [0] }, { "name": "spare" }]));
    write_gltf("req_unlit", &|file| {
        file.require("KHR_materials_unlit");
        file.json["materials"] = json!([{ "extensions": { "KHR_materials_unlit": {} } }]);
        file.primitive()["material"] = json!(0);
    });
    write_gltf("req_texture_webp", &|file| {
        file.require("EXT_texture_webp");
        file.json["images"] = json!([{ "uri": "skin.webp" }]);
        file.json["textures"] = json!([{ "extensions": { "EXT_texture_webp": { "source": 0 } } }]);
    });
    write_gltf("quantized", &|file| {
        file.require("KHR_mesh_quantization");
        file.set_attribute("POSITION", &[[0i16, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]);
    });
    write_gltf("skinned", &|file| {
        file.json["nodes"] = json!([{ "scale": [0.01, 0.01, 0.01], "children": [1, 2] }, { "mesh": 0, "skin": 0 }, {}]);
        let mut inverse_bind = IDENTITY.map(|x| 100.0 * x);
        inverse_bind[15] = 1.0;
        file.json["skins"] = json!([{ "joints": [2], "inverseBindMatrices": file.add(&[inverse_bind]) }]);
        file.set_attribute("JOINTS_0", &[[0u8; 4]; 4]);
        file.set_attribute("WEIGHTS_0", &[[1f32, 0., 0., 0.]; 4]);
    });
    write_gltf("morph_weight", &|file| {
        file.add_lifting_target(2.0);
        file.json["meshes"][0]["weights"] = json!([1]);
    });
    write_gltf("instancing", &|file| {
        let attributes = json!({ "TRANSLATION": file.add(&[[0f32, 0., 0.], [4., 0., 0.]]) });
        file.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    });
    scratch.write("files/polyline.obj", format!("{OBJ_VERTICES}v 4 4 0\nv 4 0 0\n{OBJ_FACES}l 2 5 6\n"));
    scratch.write("files/comment_v.obj", OBJ_VERTICES.replace('\n', " # a corner\n") + OBJ_FACES);
    scratch.write("files/usemtl_empty.obj", format!("{OBJ_VERTICES}usemtl\n{OBJ_FACES}"));
    scratch.write("files/vn_nan.obj", format!("{OBJ_VERTICES}vn -nan(ind) -nan(ind) -nan(ind)\n{OBJ_FACES}"));
    scratch.write("files/nan_normal.stl", text_stl().replace("normal 0 0 0", "normal nan nan nan"));
    scratch.write("meshes.rhai", include_str!("meshes.rhai"));
    scratch.run(&["meshes.rhai"]).succeeds();
}
