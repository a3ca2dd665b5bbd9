"""Runs the examples of docs/python.md as one script. One below `<!-- needs: WHAT -->` needs it in PAGES_MAY_USE."""

import os
import re
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/python.md"
BLOCK = re.compile(r"^(?:<!-- needs: (.*) -->\n)?```python\n((?:.*\n)*?)```$", re.M)


def test_the_examples_work(script, monkeypatch):
    may_use = ["", *os.environ.get("PAGES_MAY_USE", "").split()]
    source = "".join(text for need, text in BLOCK.findall(PAGE.read_text()) if need in may_use)
    if not Path("/dev/nvidiactl").exists():
        monkeypatch.setenv("TRITON_INTERPRET", "1")
        source = source.replace('"cuda"', '"cpu"')
    printed = script(re.sub(r"budget=\d+", "budget=8", source))
    assert "interpolated" in printed and "{'CUTOFF': " in printed
