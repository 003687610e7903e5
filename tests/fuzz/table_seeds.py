"""Writes one groups table as several programs save it."""

import sys
from pathlib import Path

PLAIN = 'specimen,side,scale\npan 1,L,1.5\n"a,""b",NA,\n\'=c,R,1e-3\n'
tables = [
    PLAIN.encode(),
    PLAIN.replace(",", "\t").encode("utf-16"),
    "Title;;\r\n\r\nSpecimen;Scale;\r\n# note\r\ncrâne;1,250;\r\n".encode("utf-8-sig"),
    b'"specimen","scale"\n"1","a","1,250"\n"2","b",+2\n',
]
for number, content in enumerate(tables):
    Path(sys.argv[1], f"seed_{number}").write_bytes(content)
