"""python -m benchmarks.knowledge DATA [--only PART] [--model NAME]

DATA holds devdocs/docs, htmlsite/docs, en-aws/docs and en-aws/questions.jsonl.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.knowledge import preservation, retrieval, speed
from benchmarks.report import machine

PARTS = ("preservation", "retrieval", "speed", "scale")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=(*PARTS, "hybrid"), action="append")
    parser.add_argument("--model", help="a sentence-transformers model, for hybrid search")
    options = parser.parse_args()
    parts = options.only or list(PARTS)
    if options.model and not options.only:
        parts.append("hybrid")
    if "hybrid" in parts and not options.model:
        parser.error("hybrid needs --model")
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        data = options.data
        scratch = Path(folder)
        runs = {
            "preservation": lambda: preservation.show(data, scratch),
            "retrieval": lambda: retrieval.show(data, scratch),
            "hybrid": lambda: retrieval.show_hybrid(data, scratch, options.model),
            "speed": lambda: speed.show(data, scratch),
            "scale": lambda: speed.show_scale(data, scratch),
        }
        for part in parts:
            runs[part]()


if __name__ == "__main__":
    main()
