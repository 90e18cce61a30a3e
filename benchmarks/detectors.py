"""`detection` beside pycocotools and hotcoco, and `precision_recall` beside scikit-learn."""

import contextlib
import io
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import hotcoco
import numpy as np
from pycocotools import coco, cocoeval, mask
from sklearn.metrics import average_precision_score

from harness import duration, generator, header, one_thread, peak_megabytes, race, row, varied, versus
from opinionlab import detection, precision_recall

CASES = {
    "{:,} images of 100 boxes": {"images": 5_000, "classes": 80, "objects": 7.3, "duplicates": 4, "false": 69},
    "only {} such images": {"images": 100, "classes": 80, "objects": 7.3, "duplicates": 4, "false": 69},
    "{} crowded images, one class": {"images": 300, "classes": 1, "objects": 150, "false": 20},
    "{} images of 40 masks": {"images": 500, "classes": 80, "objects": 7.3, "duplicates": 2, "false": 21},
}


def write(folder: str, masks: bool, **settings: Any) -> list[str]:
    truth, results = detection.simulate(**settings, rng=generator(0)).to_coco()
    for image in truth["images"]:
        image |= {"width": 640, "height": 480}
    angle = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    for record in [*truth["annotations"], *results] * masks:
        x, y, w, h = record["bbox"]
        outline = [np.column_stack([x + w * (1 + np.cos(angle)) / 2, y + h * (1 + np.sin(angle)) / 2]).ravel().tolist()]
        runs = mask.frPyObjects(outline, 480, 640)[0]
        record["segmentation"] = runs | {"counts": runs["counts"].decode()} if "score" in record else outline
    paths = [Path(folder, name) for name in ("truth.json", "results.json")]
    for path, content in zip(paths, (truth, results), strict=True):
        path.write_text(json.dumps(content))
    return list(map(str, paths))


def load(reader: Any, paths: list[str]) -> tuple[Any, Any]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = reader(paths[0])
        return truth, truth.loadRes(paths[1])


def evaluate(evaluator: Any, loaded: tuple[Any, Any], masks: bool) -> Any:
    with contextlib.redirect_stdout(io.StringIO()):
        run = evaluator(*loaded, "segm" if masks else "bbox")
        run.evaluate(), run.accumulate(), run.summarize()
    return np.array(run.stats)


def coco_case(name: str, paths: list[str], masks: bool) -> None:
    def from_files() -> Any:
        return detection.coco(detection.read(*paths), masks=masks)

    boxes, theirs = detection.read(*paths), load(hotcoco.COCO, paths)
    # We keep the masks that the first run decodes, so only our time from files includes decoding them.
    (ours, fast), (result, _) = race(
        lambda: detection.coco(boxes, masks=masks), lambda: evaluate(hotcoco.COCOeval, theirs, masks), seconds=4
    )
    (ours_whole, fast_whole), _ = race(
        from_files, lambda: evaluate(hotcoco.COCOeval, load(hotcoco.COCO, paths), masks), seconds=4
    )
    cells = [
        f"{duration(fast)}, {fast / ours:.1f}x",
        duration(ours_whole),
        f"{duration(fast_whole)}, {fast_whole / ours_whole:.1f}x",
    ]
    cells.append(f"{peak_megabytes(from_files):.0f} MB")
    if "--quick" not in sys.argv:
        original = load(coco.COCO, paths)
        (slow,), (stats,) = race(lambda: evaluate(cocoeval.COCOeval, original, masks), seconds=0)
        cells += [f"{duration(slow)}, {slow / ours:.0f}x", f"{np.abs(result.stats.fillna(-1) - stats).max():.0e}"]
    row(name, duration(ours), *cells)


def average_precision(size: int) -> None:
    rng = generator(size)
    truth = (rng.random(size) < 0.2).astype(int)
    scores = rng.normal(truth)
    times, (ours, theirs) = race(
        lambda: precision_recall.average_precision(truth, scores), lambda: average_precision_score(truth, scores)
    )
    versus(f"{size:,}", "scikit-learn", times, f"{abs(ours - theirs):.0e}")


def main() -> None:
    header(
        "COCO's statistics",
        "evaluation",
        "hotcoco",
        "from files",
        "hotcoco from files",
        "peak",
        "pycocotools' evaluation",
        "difference",
    )
    for name, settings in CASES.items():
        images, classes = varied(settings["images"], settings["classes"])
        with TemporaryDirectory() as folder:
            paths = write(folder, "masks" in name, **settings | {"images": images, "classes": classes})
            coco_case(name.format(images), paths, "masks" in name)
    header("average precision (scores)", "ours", "peer", "ratio", "difference")
    for size in varied(1_000, 1_000_000, 10_000_000):
        average_precision(size)


if __name__ == "__main__":
    with one_thread():
        main()
