"""Runs the manual's recipe for a persona from an MCP server, as the page prints it. The persona is made up.

usage: persona.py HCL
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs" / "prompts.md"
HEADING = "\n### A persona from an MCP server\n"
BODY = "You answer questions about sales."


def block(language: str) -> str:
    """The first code block in that language below the recipe's heading."""
    section = PAGE.read_text().split(HEADING)[1].split("\n## ")[0]
    return section.split(f"```{language}\n")[1].split("\n```")[0]


def render(folder: str) -> subprocess.CompletedProcess[str]:
    programs = [Path(sys.argv[1]).resolve().parent, Path(sys.executable).parent]
    path = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
    env = {"PATH": path, "HOME": folder, "FASTMCP_CHECK_FOR_UPDATES": "off"}
    return subprocess.run(["sh", "-c", block("sh")], cwd=folder, env=env, capture_output=True, text=True, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "body.md").write_text(BODY + "\n")
        server = Path(folder, "server.py")

        server.write_text(block("python"))
        served = render(folder)
        assert served.stdout == block("text"), served
        assert served.stderr == "", served

        server.write_text(block("python").replace("def persona", "def another"))
        unserved = render(folder)
        assert unserved.stdout == BODY, unserved
        assert "persona" in unserved.stderr, unserved
    print("the recipe renders the server's persona, and the body alone where the server has none")


if __name__ == "__main__":
    main()
