//! glTF and GLB.

use super::gltf_file::{GltfFile, IDENTITY, push};
use super::model::{CORNERS, FACES, Model, assert_near, assert_refused, triangles};
use crate::common::Scratch;
use serde_json::json;
use std::f32::consts::FRAC_1_SQRT_2;

type Change = fn(&mut GltfFile);

/// A quarter turn about z.
const QUARTER_TURN: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

#[track_caller]
fn load(change: impl FnOnce(&mut GltfFile)) -> Model {
    Model::of("a.glb", GltfFile::tetrahedron_with(change).to_glb())
}

#[test]
fn parts_that_shape_no_surface_are_skipped() {
    let changes: &[Change] = &[
        |file| file.primitive()["attributes"]["barycentric"] = json!(99),
        |file| file.primitive()["attributes"]["TEXCOORD_0"] = json!(99),
        |file| {
            let zeros = json!({ "componentType": 5126, "type": "VEC3", "count": 4 });
            file.primitive()["attributes"]["NORMAL"] = json!(push(&mut file.json["accessors"], zeros));
        },
        |file| file.json["animations"] = json!([{ "channels": [{ "target": { "path": "pointer" } }] }]),
        |file| file.json["materials"] = json!([{ "alphaMode": 3, "emissiveFactor": [1, 1, 1, 1] }]),
        |file| _ = push(&mut file.json["buffers"], json!({ "uri": "lost.bin", "byteLength": 8 })),
        |file| {
            file.require("KHR_lights_punctual");
            file.json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
        },
        |file| {
            file.require("KHR_materials_variants");
            file.primitive()["extensions"] = json!({ "KHR_materials_variants": { "mappings": [] } });
        },
        |file| file.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": { "bufferView": 0 } }),
        |file| {
            let lines = json!({ "attributes": { "POSITION": 0 }, "mode": 3 });
            push(&mut file.json["meshes"][0]["primitives"], lines);
            push(&mut file.json["meshes"][0]["primitives"], json!({ "attributes": {} }));
        },
        |file| {
            let hidden = json!({ "children": [2], "extensions": { "KHR_node_visibility": { "visible": false } } });
            file.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, hidden, { "mesh": 0 }]);
        },
    ];
    changes.iter().for_each(|change| load(change).assert_is_tetrahedron());
}

#[test]
fn the_default_scene_is_read_or_else_what_there_is() {
    let changes: &[Change] = &[
        |file| {
            file.json["nodes"] = json!([{ "mesh": 0, "scale": [2, 2, 2] }, { "mesh": 0 }]);
            file.json["scenes"] = json!([{ "nodes": [0] }, { "nodes": [1] }]);
            file.json["scene"] = json!(1.0);
        },
        |file| file.json["scenes"] = json!([{}, { "nodes": [0] }]),
        |file| file.json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene")),
        |file| file.json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene") && key != "nodes"),
        |file| file.json["nodes"][0]["children"] = json!([0]),
    ];
    changes.iter().for_each(|change| load(change).assert_is_tetrahedron());
}

#[test]
fn the_transforms_of_nodes_apply_from_the_inside_out() {
    let model = load(|file| {
        let shift = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1];
        file.json["nodes"] = json!([
            { "matrix": shift, "children": [1] },
            { "mesh": 0, "translation": [5, 0, 0], "rotation": QUARTER_TURN, "scale": [2, 3, 4] },
        ]);
    });
    model.assert_is_moved_tetrahedron(|[x, y, z]| [5.0 - 3.0 * y, 2.0 * x, 7.0 + 4.0 * z]);
    let mirrored = load(|file| file.json["nodes"][0]["scale"] = json!([-1, 1, 1]));
    assert_near(&mirrored.points[..3], &[[0., 0., 0.], [-1., 0., 0.], [0., 1., 0.]]);
}

#[test]
fn triangles_may_come_as_lists_strips_or_fans() {
    load(|file| file.set_indices(FACES.map(|face| face.map(u32::from)).as_flattened())).assert_is_tetrahedron();
    let unindexed = load(|file| {
        file.set_attribute("POSITION", triangles().as_flattened());
        file.primitive().as_object_mut().unwrap().remove("indices");
    });
    unindexed.assert_is_tetrahedron();
    for (mode, corners) in [(5, [0, 1, 2, 2, 1, 3]), (6, [0, 1, 2, 0, 2, 3])] {
        let model = load(|file| {
            file.set_indices(&[0u16, 1, 2, 3]);
            file.primitive()["mode"] = json!(mode);
        });
        assert_near(&model.points, &corners.map(|corner: usize| CORNERS[corner]));
    }
}

#[test]
fn positions_may_be_integers_of_any_type() {
    let signed = load(|file| {
        file.set_attribute("POSITION", &CORNERS.map(|corner| corner.map(|x| if x > 0.0 { i8::MAX } else { i8::MIN })));
        file.normalize();
    });
    signed.assert_is_moved_tetrahedron(|point| point.map(|x| 2.0 * x - 1.0));
    let normalized = load(|file| {
        file.set_attribute("POSITION", &CORNERS.map(|corner| corner.map(|x| x as i16 * i16::MAX)));
        file.normalize();
    });
    normalized.assert_is_tetrahedron();
    let scaled = load(|file| {
        file.set_attribute("POSITION", &CORNERS.map(|corner| corner.map(|x| x as u16 * 40_000)));
        file.json["nodes"][0]["scale"] = json!([2.5e-5, 2.5e-5, 2.5e-5]);
    });
    scaled.assert_is_tetrahedron();
}

#[test]
fn texture_coordinates_may_be_integers() {
    let normalized = load(|file| {
        file.set_attribute("TEXCOORD_0", &[[0u16, 0], [u16::MAX, 0], [0, 13_107], [0, 0]]);
        file.normalize();
    });
    assert_near(&normalized.uvs[..3], &[[0., 0.], [0., 0.2], [1., 0.]]);
    let with_range = load(|file| {
        file.set_attribute("TEXCOORD_0", &[[0u8, 0], [10, 0], [0, 20], [0, 0]]);
        let transform = json!({ "KHR_texture_transform": { "offset": [1, 2], "scale": [0.1, 0.01] } });
        file.json["materials"] =
            json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "extensions": transform } } }]);
        file.primitive()["material"] = json!(0);
    });
    assert_near(&with_range.uvs[..3], &[[1., 2.], [1., 2.2], [2., 2.]]);
}

#[test]
fn a_primitive_keeps_its_texture_coordinates_beside_one_that_has_none() {
    let mixed = load(|file| {
        file.set_indices(FACES[1..].as_flattened());
        let bare = file.primitive().clone();
        push(&mut file.json["meshes"][0]["primitives"], bare);
        file.set_indices(&FACES[0]);
        file.set_attribute("TEXCOORD_0", &[[0.1f32, 0.2], [0.3, 0.4], [0.5, 0.6], [0., 0.]]);
    });
    mixed.assert_is_tetrahedron();
    assert_near(&mixed.uvs[..3], &[[0.1, 0.2], [0.5, 0.6], [0.3, 0.4]]);
    assert_near(&mixed.uvs[3..], &load(|_| {}).uvs[3..]);
}

#[test]
fn morph_targets_count_by_the_weights_of_the_node_or_else_the_mesh() {
    let cases = [(None, None, 1.0), (Some([0.5, 0.25]), None, 4.0), (Some([0.5, 0.25]), Some([0.0, 1.0]), 9.0)];
    for (of_mesh, of_node, height) in cases {
        let model = load(|file| {
            file.add_lifting_target(2.0);
            file.add_lifting_target(8.0);
            for (owner, weights) in [("meshes", of_mesh), ("nodes", of_node)] {
                weights.into_iter().for_each(|weights: [f32; 2]| file.json[owner][0]["weights"] = json!(weights));
            }
        });
        model.assert_is_moved_tetrahedron(|[x, y, z]| [x, y, height * z]);
    }
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    // The second joint was bound at z = 1 and stands at z = 5. It has half of the last corner, in the second set.
    let posed = load(|file| {
        file.json["nodes"] = json!([
            { "mesh": 0, "skin": 0, "translation": [100, 0, 0] },
            { "rotation": QUARTER_TURN, "children": [2] },
            { "translation": [0, 0, 5] },
        ]);
        let mut inverse_bind = IDENTITY;
        inverse_bind[14] = -1.0;
        file.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": file.add(&[IDENTITY, inverse_bind]) }]);
        file.set_attribute("JOINTS_0", &[[0u16, 9, 9, 9]; 4]);
        file.set_attribute("WEIGHTS_0", &[255u8, 255, 255, 127].map(|weight| [weight, 0, 0, 0]));
        file.normalize();
        file.set_attribute("JOINTS_1", &[[1u8; 4]; 4]);
        file.set_attribute("WEIGHTS_1", &[0u8, 0, 0, 127].map(|weight| [0, weight, 0, 0]));
        file.normalize();
    });
    posed.assert_is_moved_tetrahedron(|[x, y, z]| [-y, x, 3.0 * z]);
}

#[test]
fn each_instance_is_placed_within_its_node() {
    let model = load(|file| {
        let rotations = file.add(&[[0i16, 0, 0, i16::MAX], [0, 0, 23_170, 23_170]]);
        file.normalize();
        let attributes = json!({
            "ROTATION": rotations,
            "TRANSLATION": file.add(&[[0f32, 0., 0.], [0., 5., 0.]]),
            "SCALE": file.add(&[[1f32, 1., 1.], [3., 1., 1.]]),
        });
        file.require("EXT_mesh_gpu_instancing");
        file.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
        file.json["nodes"][0]["scale"] = json!([1, 2, 1]);
    });
    let first = triangles().map(|triangle| triangle.map(|[x, y, z]| [x, 2.0 * y, z]));
    let second = triangles().map(|triangle| triangle.map(|[x, y, z]| [-y, 10.0 + 6.0 * x, z]));
    assert_near(&model.points, [first, second].concat().as_flattened());
}

#[test]
fn a_buffer_may_be_embedded_or_beside_the_file() {
    let (scratch, mut file) = (Scratch::default(), GltfFile::tetrahedron_with(|_| {}));
    Model::of("a.gltf", format!("\u{feff}{}\r\n", file.to_text())).assert_is_tetrahedron();
    file.json["buffers"][0]["uri"] = json!("the%20data.bin");
    scratch.write("models/a.gltf", file.json.to_string());
    scratch.eval("mesh(\"models/a.gltf\")", &[]).ends_with(1, "the data.bin cannot be read");
    scratch.write("models/the data.bin", &file.buffer[..20]);
    scratch.eval("mesh(\"models/a.gltf\")", &[]).ends_with(1, "expected 60 bytes, but it has 20");
    scratch.write("models/the data.bin", &file.buffer);
    Model::load(&scratch, "models/a.gltf").assert_is_tetrahedron();
}

#[test]
fn what_cannot_be_read_is_named() {
    let cases: &[(Change, &str)] = &[
        (
            |file| file.require("KHR_draco_mesh_compression"),
            "it uses Draco compression; export it without compression\n",
        ),
        (|file| file.require("EXT_meshopt_compression"), "it uses meshopt compression"),
        (
            |file| {
                file.require("ACME_packing");
                file.json["bufferViews"][0]["extensions"] = json!({ "ACME_packing": {} });
            },
            "its geometry needs the extension ACME_packing",
        ),
        (|file| file.set_indices(&[0u8, 1, 4]), "it uses element 4 of accessor 0, which has 4"),
        (|file| file.json["accessors"][0]["count"] = json!(5), "buffer view 0 is too short"),
        (|file| file.json["accessors"][0]["byteOffset"] = json!(1e30), "buffer view 0 is too short"),
        (|file| file.json["accessors"][0]["type"] = json!("VEC2"), "accessor 0 must be VEC3"),
        (|file| file.json["nodes"][0]["mesh"] = json!(3), "it refers to mesh 3, which is missing"),
        (|file| file.json["nodes"][0]["mesh"] = json!(-1), "-1 is no index"),
        (|file| file.primitive()["mode"] = json!(0), "it has no faces"),
        (
            |file| file.json["accessors"][1] = json!({ "componentType": 5125, "type": "SCALAR", "count": 3e15 }),
            "of memory",
        ),
    ];
    for (change, message) in cases {
        assert_refused("a.glb", GltfFile::tetrahedron_with(change).to_glb(), message);
    }
    assert_refused("a.glb", &GltfFile::tetrahedron_with(|_| {}).to_glb()[..100], "it is cut short");
    assert_refused("a.gltf", r#"{ "asset": { "version": "1.0" }, "scenes": { "main": {} } }"#, "export it as glTF 2");
}
