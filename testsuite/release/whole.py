"""whole.py THEN NOW: fails unless the JSON file NOW holds every value of the file THEN.
whole.py THEN: prints it without what depends on the machine that reads it, or the file's name."""

import json
import math
import sys

CIRCUMSTANCES = ("path", "mismatch")


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file, object_hook=lambda map: {
            key: value for key, value in map.items() if key not in CIRCUMSTANCES})


def losses(then, now, place):
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from losses(value, now.get(key, "absent"), f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            yield f"{place} had {len(then)} items, and has {len(now)}"
        for index, pair in enumerate(zip(then, now)):
            yield from losses(*pair, f"{place}[{index}]")
    elif isinstance(then, float) and isinstance(now, float):
        if not math.isclose(then, now):
            yield f"{place} was {then}, and is {now}"
    elif then != now or type(then) is not type(now):
        yield f"{place} was {then!r:.80}, and is {now!r:.80}"


if len(sys.argv) == 2:
    json.dump(load(sys.argv[1]), sys.stdout, separators=(",", ":"))
else:
    sys.exit("\n".join(list(losses(load(sys.argv[1]), load(sys.argv[2]), ""))[:20]) or None)
