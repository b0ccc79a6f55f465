"""shapes.py FILE...: prints the place and kind of each value in JSON files, and CSV's columns."""

import csv
import json
import sys
from pathlib import Path

# A figure that is not known is null.
KINDS = {dict: "map", list: "list", str: "text", bool: "boolean", int: "integer", float: "real",
         type(None): "real"}


def shapes(value, place=""):
    yield f"{place or '.'} {KINDS[type(value)]}"
    if isinstance(value, dict):
        for key, item in value.items():
            yield from shapes(item, f"{place}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from shapes(item, f"{place}[]")


def shapes_in(path):
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return {f"column {name}" for name in next(csv.reader(file))}
        return set(shapes(json.load(file)))


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        for shape in shapes_in(path):
            print(path.stem, shape)
