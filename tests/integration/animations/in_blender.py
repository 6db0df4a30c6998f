"""Imports a glTF file into Blender, and writes as JSON what that shows in some frames.

usage: in_blender.py FILE.glb REPORT.json FPS FRAME...
"""

import json
import sys
from pathlib import Path

import bpy


def piece_count(mesh: bpy.types.Mesh) -> int:
    """Counts the sets of vertices that edges connect."""
    pieces = {vertex.index: {vertex.index} for vertex in mesh.vertices}
    for edge in mesh.edges:
        joined = pieces[edge.vertices[0]] | pieces[edge.vertices[1]]
        pieces.update(dict.fromkeys(joined, joined))
    return len({id(piece) for piece in pieces.values()})


def y_up(point: list[float]) -> list[float]:
    return [point[0], point[2], -point[1]]


def describe(shown: bpy.types.Object) -> dict[str, object]:
    surface = shown.active_material.node_tree.nodes.get("Principled BSDF")
    inputs = ("Alpha", "Metallic", "Roughness", "IOR", "Transmission Weight", "Emission Strength")
    return {
        "points": [y_up(shown.matrix_world @ vertex.co) for vertex in shown.data.vertices],
        "pieces": piece_count(shown.data),
        "is_smooth": all(face.use_smooth for face in shown.data.polygons),
        "material": {name: surface.inputs[name].default_value for name in inputs} if surface else {},
    }


def report(frame: int) -> dict[str, object]:
    """Describes the camera, and each mesh that is not scaled to nothing under the name of its topmost object."""
    bpy.context.scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    objects = {}
    for original in bpy.data.objects:
        shown = original.evaluated_get(graph)
        if shown.type == "MESH" and shown.matrix_world.determinant() != 0:
            objects.setdefault((original.parent or original).name, []).append(describe(shown))
    camera = bpy.data.objects["camera"].evaluated_get(graph)
    return {"objects": objects, "eye": y_up(camera.matrix_world.translation), "fov": camera.data.angle_y}


def main() -> None:
    file, output, fps, *frames = sys.argv[1:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = int(fps)
    bpy.ops.import_scene.gltf(filepath=file)
    Path(output).write_text(json.dumps([report(int(frame)) for frame in frames]))


if __name__ == "__main__":
    main()
