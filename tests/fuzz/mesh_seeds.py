"""Writes a square in each format and encoding, after the byte by which the fuzzer knows it."""

import base64
import itertools
import struct
import sys
import zlib
from pathlib import Path

POINTS = [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0.5]
CORNERS = [0, 1, 2, 2, 1, 3]
LINES = b"0 0 0\n1 0 0\n0 1 0\n1 1 0.5\n3 0 1 2\n3 2 1 3\n"


def pack(code, values):
    return struct.pack(f"{code[0]}{len(values)}{code[1]}", *values)


def words(values):
    return " ".join(map(str, values)).encode()


def ply_files():
    header = (
        b"ply\nformat %s 1.0\ncomment SPACE=RAS\nelement vertex 4\nproperty float x\n"
        b"property float y\nproperty float z\nelement %s 2\n"
        b"property list uchar int vertex_indices\nend_header\n"
    )
    for element in (b"face", b"tristrips"):
        yield header % (b"ascii", element) + LINES
        for name, order in ((b"binary_little_endian", "<"), (b"binary_big_endian", ">")):
            faces = b"".join(b"\3" + pack(order + "i", CORNERS[i : i + 3]) for i in (0, 3))
            yield header % (name, element) + pack(order + "f", POINTS) + faces


def stl_files():
    yield (
        b"solid SPACE=LPS\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"
        b"vertex 0 1 1.#IND\nendloop\nendfacet\nendsolid\n"
    )
    yield bytes(80) + pack("<I", [2]) + 2 * (pack("<f", POINTS) + bytes(2))


def obj_files():
    yield b"# SPACE=RAS\nv 0 0 0\nv 1 0 0\nv 0 1e9 0\nv 1 1 nan\nf 1/1 2//2 \\\r\n-2 -1\n"


def off_files():
    yield b"COFF\n4 2 0\n" + LINES


def vtk_files():
    for binary, offsets, section in itertools.product(
        (False, True), (False, True), (b"POLYGONS", b"TRIANGLE_STRIPS", b"CELLS")
    ):

        def array(code, values, binary=binary):
            return (pack(code, values) if binary else words(values)) + b"\n"

        text = b"# vtk DataFile Version 5.1\nSPACE=LPS\n%s\nDATASET %s\nPOINTS 4 float\n" % (
            b"BINARY" if binary else b"ASCII",
            b"UNSTRUCTURED_GRID" if section == b"CELLS" else b"POLYDATA",
        )
        text += array(">f", POINTS) + b"METADATA\nINFORMATION 0\n\n" + section
        if offsets:
            text += b" 3 6\nOFFSETS vtktypeint64\n" + array(">q", [0, 3, 6])
            text += b"CONNECTIVITY int\n" + array(">i", CORNERS)
        else:
            text += b" 2 8\n" + array(">i", [3, 0, 1, 2, 3, 2, 1, 3])
        yield text + (b"CELL_TYPES 2\n" + array(">i", [5, 6]) if section == b"CELLS" else b"")


def vtp_file(form, encoding, size_code, compressed):
    encode = bytes if encoding == b"raw" else base64.b64encode
    appended = bytearray()

    def array(name, kind, code, values):
        data = pack(size_code[0] + code, values)
        if compressed:
            blocks = [zlib.compress(data[i : i + 16]) for i in range(0, len(data), 16)]
            sizes = [len(blocks), 16, len(data) % 16, *map(len, blocks)]
            stored = encode(pack(size_code, sizes)) + encode(b"".join(blocks))
        else:
            stored = encode(pack(size_code, [len(data)]) + data)
        element = b'<DataArray Name="%s" type="%s" format="%s" offset="%d">%s</DataArray>'
        text = {b"ascii": words(values), b"binary": stored, b"appended": b""}[form]
        appended.extend(stored)
        return element % (name, kind, form, len(appended) - len(stored), text)

    text = b'<VTKFile byte_order="%sEndian" header_type="UInt%d" compressor="%s"><PolyData>' % (
        b"Big" if size_code[0] == ">" else b"Little",
        8 * struct.calcsize(size_code),
        b"vtkZLibDataCompressor" if compressed else b"",
    )
    text += b"<FieldData>%s</FieldData>" % array(b"SPACE", b"String", "B", b"RAS\0")
    text += b'<Piece NumberOfPoints="4" NumberOfPolys="2" NumberOfStrips="0">'
    text += b"<Points>%s</Points><Polys>" % array(b"Points", b"Float32", "f", POINTS)
    text += array(b"connectivity", b"Int32", "i", CORNERS)
    text += array(b"offsets", b"Int64", "q", [3, 6])
    text += b"</Polys></Piece></PolyData>"
    if form == b"appended":
        text += b'<AppendedData encoding="%s">_%s</AppendedData>' % (encoding, appended)
    return text + b"</VTKFile>"


def vtp_files():
    yield vtp_file(b"ascii", b"", "<I", False)
    layouts = ((b"binary", b"base64"), (b"appended", b"base64"), (b"appended", b"raw"))
    for layout, size_code, compressed in itertools.product(layouts, ("<I", ">Q"), (False, True)):
        yield vtp_file(*layout, size_code, compressed)


for kind, files in enumerate((ply_files, stl_files, obj_files, off_files, vtk_files, vtp_files)):
    for number, content in enumerate(files()):
        Path(sys.argv[1], f"seed_{kind}_{number}").write_bytes(bytes([kind]) + content)
