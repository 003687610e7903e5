"""Writes small tubes with seams, holes and shells, in the layout that repair_fuzzer.cpp reads."""

import math
import struct
import sys
from pathlib import Path


def tube(around, heights, radius=1.0):
    angles = [2 * math.pi * i / around for i in range(around)]
    points = [(radius * math.cos(a), radius * math.sin(a), z) for z in heights for a in angles]
    faces = []
    for a in range(len(points) - around):
        b = a - a % around + (a + 1) % around
        faces += [(a, b, b + around), (a, b + around, a + around)]
    return points, faces


def joined(first, second):
    shift = len(first[0])
    return first[0] + second[0], first[1] + [[v + shift for v in face] for face in second[1]]


long_points, long_faces = tube(6, range(9))
meshes = [
    tube(3, [0, 1]),
    (long_points, long_faces[:40] + long_faces[43:60] + long_faces[61:]),
    joined(tube(5, [0, 1]), tube(5, [1.01, 2])),
    joined(tube(12, [0, 1]), tube(9, [1.1, 2])),
    joined(tube(4, [0, 9]), tube(3, [4, 5], 0.2)),
    (long_points[:5], [(0, 1, 2), (0, 1, 3), (1, 0, 4), (2, 3, 4), (0, 2, 3), (2, 2, 1)]),
]
for number, (points, faces) in enumerate(meshes):
    content = bytes([len(points), 128]) + b"".join(struct.pack("=3f", *p) for p in points)
    Path(sys.argv[1], f"seed_{number}").write_bytes(content + b"".join(map(bytes, faces)))
