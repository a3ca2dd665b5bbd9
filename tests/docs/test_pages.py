"""Runs the `sh` blocks of the README and the manual, each page in a folder and on a database of its own.
tests/python/test_page.py runs the `python` ones.

A comment on the line above a block changes that:
    <!-- file: NAME -->       the block, in any language, is saved under that name
    <!-- needs: WHAT -->      it runs only if PAGES_MAY_USE lists that, such as `slurm`
    <!-- run by: SCRIPT -->   that script does what it does
A line that ends in `# exits with N` must do so.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(?:<!-- ([a-z ]+): (.*) -->\n)?```(\w*)\n((?:.*\n)*?)```$", re.M)

# Budgets are cut short, and a verdict on a busy machine's times may go either way.
STAND_IN = """#!/usr/bin/env bash
words=()
while (($# > 0)); do if [[ $1 == --budget ]]; then shift 2; else words+=("$1") && shift; fi; done
[[ ${words[*]} =~ ^(calibrate|check|qualify|validate|tune) && ! ${words[*]} =~ --replay ]] && words+=(--budget 4s)
[[ ${words[0]} == learn ]] && words=("${words[@]:0:2}" --budget 8s "${words[@]:2}")
"$REAL_PERFCAL" "${words[@]}"
status=$?
[[ $status != 2 && $status -lt 4 && ${words[*]} =~ ^(check|compare|validate|tune)|--against ]] || exit $status
"""


def as_commands(kind, detail, language, text):
    if kind == "file":
        return f"cat >{detail} <<'END_OF_FILE'\n{text}END_OF_FILE\n"
    if kind == "run by":
        assert (CHECKOUT / detail).exists()
        return ""
    if language != "sh" or (kind == "needs" and detail not in os.environ.get("PAGES_MAY_USE", "").split()):
        return ""
    text = text.replace(" && ", "\n")  # `set -e` would pass over a failure before it
    return re.sub(r"^(.*?)\s*# exits with (\d)$", r"status=0; \1 || status=$?; ((status == \2))", text, flags=re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if "```sh" in page.read_text()], ids=lambda page: page.stem)
def test_commands_work(page, shell, prefix):
    script = "".join(as_commands(*block) for block in BLOCK.findall(page.read_text()))
    if not script:
        pytest.skip(f"{page.name} has nothing that runs here")
    shutil.copytree(prefix / "share/doc/perfcal/examples", shell.folder / "examples")
    (shell.folder / "scripts").mkdir()
    for name in ("perfcal", "run"):
        (shell.folder / "scripts" / name).write_text(STAND_IN)
        (shell.folder / "scripts" / name).chmod(0o755)
    shell.environment["REAL_PERFCAL"] = str(prefix / "bin/perfcal")
    shell.environment["PATH"] = f"{shell.folder / 'scripts'}:{shell.environment['PATH']}"
    shell.run("bash", "-euxo", "pipefail", "-c", script)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere_once_installed(page, prefix):
    page = prefix / "share/doc/perfcal" / page.relative_to(CHECKOUT)
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_command_has_its_reference_help_and_schema(shell, prefix):
    manual = "".join(page.read_text() for page in PAGES)
    reference = (CHECKOUT / "docs/commands.md").read_text()

    def check(*command):
        assert f"`{' '.join(command)}" in reference
        assert f"\n  {command[-1]} " in shell.run("perfcal", *command[:-1], "--help")
        schema = prefix / "share/perfcal/schemas" / f"{'-'.join(command)}.json"
        assert schema.exists() or command in [("db",), ("export",), ("learn",)]
        for flag in shell.run("perfcal", "--complete", *command, "--").split():
            assert re.search(re.escape(flag) + r"\b", manual), command

    for command in shell.run("perfcal", "--complete", "").split():
        check(command)
        for inner in (
            shell.run("perfcal", "--complete", command, "").split() if command in ("db", "export", "learn") else []
        ):
            check(command, inner)
