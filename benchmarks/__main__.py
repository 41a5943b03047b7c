"""Every benchmark in turn, as rows of one Markdown table. Arguments, such as --quick, are passed on."""

import subprocess
import sys

NAMES = "failure hits liability liability_batch crack readers tables interfaces upload live page zoom chaos paths"

print("| Work | Measured | Target | | Detail |\n|---|---|---|---|---|", flush=True)
commands = [[sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]] for name in NAMES.split()]
sys.exit(max([subprocess.call(command) for command in commands]))
