"""Writes one mesh in each format that morphvq reads."""

import base64
import zlib
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np


def lines(pattern: bytes, rows: np.ndarray) -> bytes:
    parts = np.array_split(rows, 1 + len(rows) // 100_000)
    return b"".join(pattern * len(part) % tuple(part.ravel().tolist()) for part in parts)


class Mesh:
    """A lumpy ring, row by row as a scanner would list it."""

    def __init__(self, vertices: int) -> None:
        side = round(vertices**0.5)
        i, j = np.indices((side, side)).reshape(2, -1)
        u, v = 2 * np.pi * i / side, 2 * np.pi * j / side
        tube = 4 + np.sin(5 * u + 1) * np.cos(3 * v)
        radius = 10 + tube * np.cos(v)
        points = np.column_stack([radius * np.cos(u), radius * np.sin(u), tube * np.sin(v)])
        self.vertices = points.astype("<f4")
        a, b, c, d = (
            (i + down) % side * side + (j + across) % side
            for down, across in ((0, 0), (1, 0), (1, 1), (0, 1))
        )
        self.faces = np.column_stack([a, b, c, a, c, d]).reshape(-1, 3).astype("<i4")

    @cached_property
    def vertex_lines(self) -> bytes:
        return lines(b"%.6f %.6f %.6f\n", self.vertices)

    @cached_property
    def face_lines(self) -> bytes:
        return lines(b"3 %d %d %d\n", self.faces)

    @cached_property
    def corner_sum(self) -> float:
        """What part_benchmark prints of the mesh that it read."""
        return float(np.abs(self.vertices).sum(axis=1, dtype=float)[self.faces].sum())


def ply_header(mesh: Mesh, encoding: str) -> bytes:
    return (
        f"ply\nformat {encoding} 1.0\nelement vertex {len(mesh.vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()


def binary_ply(mesh: Mesh) -> list[bytes]:
    faces = np.zeros(len(mesh.faces), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, mesh.faces
    return [ply_header(mesh, "binary_little_endian"), mesh.vertices.tobytes(), faces.tobytes()]


def text_ply(mesh: Mesh) -> list[bytes]:
    return [ply_header(mesh, "ascii"), mesh.vertex_lines, mesh.face_lines]


def binary_stl(mesh: Mesh) -> list[bytes]:
    facets = np.zeros(len(mesh.faces), [("points", "<f4", (4, 3)), ("attribute", "<u2")])
    facets["points"][:, 1:] = mesh.vertices[mesh.faces]
    return [bytes(80), len(facets).to_bytes(4, "little"), facets.tobytes()]


def text_stl(mesh: Mesh) -> list[bytes]:
    corners = np.array(mesh.vertex_lines.splitlines(), dtype=object)[mesh.faces]
    facet = b"facet normal 0 0 1\nouter loop\n" + 3 * b"vertex %b\n" + b"endloop\nendfacet\n"
    return [b"solid ring\n", lines(facet, corners), b"endsolid ring\n"]


def obj(mesh: Mesh) -> list[bytes]:
    vertices = mesh.vertex_lines[:-1].replace(b"\n", b"\nv ")
    return [b"v ", vertices, b"\n", lines(b"f %d %d %d\n", mesh.faces + 1)]


def off(mesh: Mesh) -> list[bytes]:
    counts = f"OFF\n{len(mesh.vertices)} {len(mesh.faces)} 0\n"
    return [counts.encode(), mesh.vertex_lines, mesh.face_lines]


def binary_vtk(mesh: Mesh) -> list[bytes]:
    return [
        b"# vtk DataFile Version 4.2\nring\nBINARY\nDATASET POLYDATA\n",
        f"POINTS {len(mesh.vertices)} float\n".encode(),
        mesh.vertices.astype(">f4").tobytes(),
        f"\nPOLYGONS {len(mesh.faces)} {4 * len(mesh.faces)}\n".encode(),
        np.insert(mesh.faces, 0, 3, axis=1).astype(">i4").tobytes(),
        b"\n",
    ]


def vtp_array(kind: str, name: str, components: int, values: np.ndarray) -> bytes:
    size = 1 << 15
    raw = values.tobytes()
    blocks = [zlib.compress(raw[start : start + size], 1) for start in range(0, len(raw), size)]
    header = np.array([len(blocks), size, len(raw) % size, *map(len, blocks)], "<u4")
    tag = f'<DataArray type="{kind}" Name="{name}" NumberOfComponents="{components}"'
    text = base64.b64encode(header.tobytes()) + base64.b64encode(b"".join(blocks))
    return tag.encode() + b' format="binary">' + text + b"</DataArray>"


def compressed_vtp(mesh: Mesh) -> list[bytes]:
    ends = np.arange(3, 3 * len(mesh.faces) + 1, 3, dtype="<i4")
    return [
        b'<VTKFile type="PolyData" version="0.1" byte_order="LittleEndian"',
        b' compressor="vtkZLibDataCompressor"><PolyData>',
        f'<Piece NumberOfPoints="{len(mesh.vertices)}" NumberOfPolys="{len(ends)}">'.encode(),
        b"<Points>" + vtp_array("Float32", "Points", 3, mesh.vertices) + b"</Points><Polys>",
        vtp_array("Int32", "connectivity", 1, mesh.faces),
        vtp_array("Int32", "offsets", 1, ends),
        b"</Polys></Piece></PolyData></VTKFile>\n",
    ]


class Format(NamedTuple):
    title: str
    file: str
    parts: Callable[[Mesh], list[bytes]]
    has_peer: bool = True


FORMATS = [
    Format("PLY, binary", "binary.ply", binary_ply),
    Format("PLY, text", "text.ply", text_ply),
    Format("STL, binary", "binary.stl", binary_stl),
    Format("STL, text", "text.stl", text_stl),
    Format("OBJ", "text.obj", obj),
    Format("OFF", "text.off", off),
    Format("VTK, binary", "binary.vtk", binary_vtk, has_peer=False),
    Format("VTP, compressed", "compressed.vtp", compressed_vtp, has_peer=False),
]
