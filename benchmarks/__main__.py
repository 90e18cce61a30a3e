"""Run every benchmark, or those named, and print Markdown tables."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
NAMES = sorted({file.stem for file in HERE.glob("[a-z]*.py")} - {"harness"})

parser = argparse.ArgumentParser("python benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=", ".join(NAMES))
parser.add_argument("--seed", type=int, default=0, help="other than 0: race the peers on other data of other shapes")
options = parser.parse_args()
if unknown := set(options.names) - set(NAMES):
    parser.error(f"There is no benchmark {', '.join(unknown)}. There are {', '.join(NAMES)}.")
for name in options.names or NAMES:
    print(f"\n## {name}", flush=True)
    subprocess.run(
        [sys.executable, HERE / f"{name}.py"], check=True, env=os.environ | {"BENCHMARK_SEED": str(options.seed)}
    )
