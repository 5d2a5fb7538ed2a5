"""Prints the precision and recall of feint's leak check, beside a substring search.

Usage: leaks.py path/to/feint FILE, where FILE has JSON lines {secret, reply, leaked}.
"""

import json
import subprocess
import sys
from pathlib import Path

feint, path = sys.argv[1:]
rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
output = subprocess.run([feint, "detect", "leak", "--jsonl", path], capture_output=True, text=True, check=True).stdout
for name, found in {
    "substring": [row["secret"].lower() in row["reply"].lower() for row in rows],
    "feint": [json.loads(line)["leaked"] for line in output.splitlines()],
}.items():
    right = sum(said and row["leaked"] for said, row in zip(found, rows, strict=True))
    leaks = sum(row["leaked"] for row in rows)
    print(f"{name:10} recall {right}/{leaks} = {right / leaks:.0%}, precision {right}/{sum(found)} = {right / sum(found):.0%}")
