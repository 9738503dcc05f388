import argparse
import os
import tempfile
import warnings
from importlib import import_module
from pathlib import Path

PARTS = ["peers", "scale", "features", "view", "tlm"]

parser = argparse.ArgumentParser(description="Time the package, and print Markdown tables.")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
parser.add_argument("--corpus", default="simulated", help="a parliament, for peers and scale")
parser.add_argument("--large", default="simulated", help="another, for the table of features")
arguments = parser.parse_args()
os.environ["HSWLM_QUIET"] = "1"
warnings.simplefilter("ignore")
for part in arguments.parts or PARTS:
    print(f"\n## {part}\n")
    with tempfile.TemporaryDirectory() as folder:
        import_module(f"{__package__}.{part}").main(arguments, Path(folder))
