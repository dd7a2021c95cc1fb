"""Runs every benchmark, or those named, each in a process of its own: python -m benchmarks [NAME...]"""

import subprocess
import sys

NAMES = ("crawl", "lists", "recrawl", "scale", "commands", "extract", "tagging", "corpus", "search", "service")

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
