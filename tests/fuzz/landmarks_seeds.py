"""Writes the first inputs of landmarks_fuzzer into a folder: one small file of each format."""

import sys
from pathlib import Path

# The first byte of each chooses its format, as in landmarks_fuzzer.cpp.
SEEDS = [
    '0{"markups":[{"type":"Curve","coordinateSystem":"RAS","coordinateUnits":["um"],'
    '"controlPoints":[{"label":"a","description":"Semi","position":[1,2,3]},'
    '{"positionStatus":"missing"}]}]}',
    "1# Markups fiducial file version = 5.6\n# CoordinateSystem = 0\n"
    '1,1,2,3,0,0,0,1,1,1,0,F-1,Semi,\r,2,0\n2,4,5,6,0,0,0,1,1,1,0,"F-2",,\n',
    "2LM3=1\n1 2 3\nCURVES=1\nPOINTS=1\n-1 -1 -1\nID=a\nIMAGE=b.jpg\nSCALE=2\n"
    "lm=2 c\n1 2 3\nNA NA NA\n",
    '3"note\n1 2L 6 1 9999 DIM=3\na b\n1 2 3 4 5 6\n7 8 9 9999 9999 9999\n',
    "31 2L 3L 0\na b\nx y z\n1 2 3\n4 5 6\n",
    "4Version 1.0\n2\nS000 1 2 3\nS001 4 5 6\n",
    '5<PickedPoints><DocumentData><DataFileName name="a.ply"/></DocumentData>'
    '<point x="1" y="2" z="3" name="a"/><point active="0" name="b"/></PickedPoints>',
    '6# Avizo 3D ASCII 2.0\ndefine Markers 2\nUnits { Coordinates "nm" }\n'
    "Markers { float[3] Coordinates } @1\n@1\n1 2 3\n4 5 6\n",
    "7[individuals]\n1\n[landmarks]\n2\n[names]\na\n[rawpoints]\n'#1\n1 2 3\n4 5 6\n",
    "7specimen,landmark,x,y,z\na,1,1,2,3\na,2,4,5,6\nb,2,NA,NA,NA\nb,1,7,8,9\n",
    "7label;r;a;s;defined\na;1,5;2;3;1\nb;4;5;6;0\n",
    "7id,x1,y1,z1,x2,y2,z2\na,1,2,3,4,5,6\n",
    "7V1 V2 V3\n1 2 3\n4 5 6\n",
    "7a\t1\t2\t3\t4\t5\t6\n",
]

for number, (seed, other) in enumerate(zip(SEEDS, SEEDS[1:] + SEEDS[:1], strict=True)):
    Path(sys.argv[1], f"one_{number}").write_bytes(seed.encode())
    Path(sys.argv[1], f"two_{number}").write_bytes(f"{seed}\f{other}".encode())
