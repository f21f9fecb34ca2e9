"""Follows docs/getting-started.md to the letter, past its installation."""

import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "getting-started.md"


def test_every_snippet_runs(examples, tmp_path):
    (tmp_path / "examples").symlink_to(examples)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1:]:
        (script := tmp_path / f"snippet.{language}").write_text(code, encoding="utf-8")
        command = [sys.executable, script] if language == "python" else ["sh", "-e", script]
        result = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        assert "Warning" not in result.stderr
        printed += result.stdout
    assert "Predicted assemblies" in printed
    assert "pdb_00003jqh" in printed
    assert "entry_id,interface_id,chain1,chain2,area,p_biological" in printed
