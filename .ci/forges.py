"""Runs the shell steps of the generated GitHub workflow, and of the GitLab job in docs/ci.md.

The forge is a mock on loopback. Its copy of hcl is a crate that builds in a second and runs the real binary, and its
release is packed by the steps of this repository's own release workflow. Every entry here is made up.

usage: forges.py HCL
"""

import functools
import http.server
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

HCL = Path(sys.argv[1]).resolve()
PROJECT = Path(__file__).resolve().parent.parent
SCRATCH = Path(tempfile.mkdtemp())
FORGE = SCRATCH / "forge"
RELEASE = FORGE / "hcl/releases/download/v1.0.0"
ENV = {
    # A job must get its own hcl.
    "PATH": os.pathsep.join(folder for folder in os.get_exec_path() if not Path(folder, "hcl").exists()),
    "HOME": str(SCRATCH),
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    # The mock serves plain files, which only git itself can clone.
    "CARGO_NET_GIT_FETCH_WITH_CLI": "true",
    "GIT_CONFIG_NOSYSTEM": "1",
}
GIT_CONFIG = "[user]\nname = ci\nemail = ci@example.com\n[init]\ndefaultBranch = main\n"
STAND_IN = f"""use std::os::unix::process::CommandExt;
fn main() {{
    panic!("{{}}", std::process::Command::new("{HCL}").args(std::env::args().skip(1)).exec());
}}
"""


def shell(script: str, folder: Path, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    """As GitHub runs a step that names no shell: without `pipefail`."""
    command = ["bash", "-e", "-c", script]
    return subprocess.run(command, cwd=folder, env=ENV | env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)


def sh(script: str, folder: Path, **env: str) -> str:
    """Runs a script on a developer's machine, which has hcl."""
    done = shell(script, folder, {"PATH": f"{HCL.parent}{os.pathsep}{ENV['PATH']}"} | env)
    assert done.returncode == 0, f"{script}\n{done.stdout}"
    return done.stdout.strip()


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH))


def publish() -> None:
    """Puts hcl on the forge: a released tag, and a later commit on `main`."""
    source = new_folder()
    (source / "Cargo.toml").write_text('[package]\nname = "harness-changelog"\nedition = "2024"\n[[bin]]\nname = "hcl"\npath = "main.rs"\n')
    (source / "main.rs").write_text(STAND_IN)
    sh("cargo generate-lockfile --offline; git init; git add -A; git commit -m One; git tag -am One v1.0.0", source)
    sh(f"git commit --allow-empty -m Two; git clone --bare . {FORGE}/hcl.git; git -C {FORGE}/hcl.git update-server-info", source)

    jobs = yaml.safe_load((PROJECT / ".github/workflows/release.yml").read_text())["jobs"]
    steps = {step.get("id"): step for job in jobs.values() for step in job["steps"]}
    targets = [row["target"] for row in jobs["build"]["strategy"]["matrix"]["include"]]
    target = next(target for target in targets if target.startswith(platform.machine()) and "linux" in target)
    name = steps["pack"]["env"]["NAME"].replace("${{ github.ref_name }}", "v1.0.0").replace("${{ matrix.target }}", target)
    sh("mkdir bin wheels; touch wheels/hcl.whl LICENSE README.md; rustc -o bin/hcl main.rs", source)
    sh(steps["pack"]["run"], source, NAME=name, PATH=f"{source}/bin{os.pathsep}{ENV['PATH']}")
    sh(steps["checksums"]["run"], source / steps["checksums"]["working-directory"])
    shutil.copytree(source / "dist", RELEASE)


@dataclass
class Job:
    """One run of a GitHub job for a push to `main`. It knows just the expressions and actions that the workflow uses."""

    origin: Path
    context: dict[str, str]
    folder: Path = field(default_factory=new_folder)
    failed: bool = False
    log: str = ""

    def value(self, expression: str) -> Any:
        names = r"\b(?:steps|runner|env|vars|github)\.[\w.-]+"
        code = re.sub(names, lambda name: repr(self.context.get(name[0], "")), expression)
        return eval(code.replace("&&", "and").replace("!cancelled()", "True"), {"startsWith": str.startswith})

    def expand(self, text: str) -> str:
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: str(self.value(found[1])), text)

    def is_due(self, step: dict[str, Any]) -> bool:
        condition = step.get("if", "True").removeprefix("${{ ").removesuffix(" }}")
        return bool(self.value(condition)) and (not self.failed or "cancelled()" in condition)

    def act(self, action: str, inputs: dict[str, Any]) -> dict[str, str]:
        if action == "actions/checkout":
            assert inputs["fetch-depth"] == 0
            sh(f"git clone {self.origin} work", self.folder)
            return {}
        key, path = self.expand(inputs["key"]), self.expand(inputs["path"])
        cached = self.origin.parent / "cache" / key
        if action == "actions/cache/save":
            shutil.copytree(path, cached)
            return {}
        assert action == "actions/cache/restore", action
        if cached.exists():
            shutil.copytree(cached, path, dirs_exist_ok=True)
        return {"cache-primary-key": key, "cache-hit": "true" if cached.exists() else ""}

    def execute(self, step: dict[str, Any], env: dict[str, str]) -> dict[str, str]:
        output, path = self.folder / "output", self.folder / "path"
        output.write_text("")
        path.touch()
        env = env | {name: self.expand(value) for name, value in step.get("env", {}).items()}
        env |= {"GITHUB_OUTPUT": str(output), "GITHUB_PATH": str(path), "PATH": os.pathsep.join([*path.read_text().split(), ENV["PATH"]])}
        done = shell(step["run"], self.folder / "work" / self.expand(step.get("working-directory", ".")), env)
        self.log += done.stdout
        self.failed |= done.returncode != 0
        return dict(line.split("=", 1) for line in output.read_text().splitlines())

    def run(self, name: str) -> "Job":
        workflow = yaml.safe_load(sh("git show main:.github/workflows/hcl-bot.yml", self.origin))
        self.context = {f"env.{key}": self.expand(value) for key, value in workflow["env"].items()} | self.context
        env = {key: self.context[f"env.{key}"] for key in workflow["env"]}
        self.context |= {"runner.os": "Linux", "runner.arch": "X64", "runner.temp": str(self.folder)}
        event = {"before": sh("git rev-parse main~", self.origin), "repository": {"default_branch": "main"}}
        (self.folder / "event").write_text(json.dumps(event))
        env |= {
            "RUNNER_TEMP": str(self.folder),
            "GITHUB_EVENT_NAME": "push",
            "GITHUB_EVENT_PATH": str(self.folder / "event"),
            "GITHUB_REF": "refs/heads/main",
            "GITHUB_REF_NAME": "main",
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary"),
        }
        for step in workflow["jobs"][name]["steps"]:
            prefix = f"steps.{step.get('id')}"
            if not self.is_due(step):
                self.context[f"{prefix}.outcome"] = "skipped"
                continue
            outputs = self.act(step["uses"].split("@")[0], step["with"]) if "uses" in step else self.execute(step, env)
            self.context |= {f"{prefix}.outputs.{key}": value for key, value in outputs.items()}
            self.context[f"{prefix}.outcome"] = "failure" if self.failed else "success"
        return self

    def expect(self, *, fails: bool, builds: bool, says: str) -> None:
        built = self.context["steps.build.outcome"] == "success"
        assert (self.failed, built, says in self.log) == (fails, builds, True), self.log


class Team:
    """A repository with a log in `bot/`, and a developer's clone of it."""

    def __init__(self, install: str) -> None:
        folder = new_folder()
        self.origin, self.clone = folder / "origin.git", folder / "clone"
        sh("git init --bare origin.git; git clone origin.git clone; mkdir clone/bot", folder)
        self.push(f"hcl -C bot init; hcl -C bot install github {install}")
        self.merge_an_entry()

    def push(self, script: str) -> None:
        sh(f"{script}; git add -A; git commit --allow-empty -m Work; git push origin HEAD", self.clone)

    def merge_an_entry(self) -> None:
        new = "hcl -C bot new 'It waits' --kind observation --signal '#1' --behavior 'It waits.'"
        self.push(f"git pull origin main; git switch -C work; {new}; git switch main")

    def job(self, name: str, **env: str) -> Job:
        return Job(self.origin, {f"env.{key}": value for key, value in env.items()}).run(name)


def github_gets_hcl(url: str) -> None:
    team = Team(f"--git-url {url} --rev v1.0.0")
    released = team.job("check")
    released.expect(fails=False, builds=False, says=".tar.gz: OK")
    assert "It waits" in (released.folder / "summary").read_text()
    commit = sh("git rev-parse --short 'v1.0.0^{}'", FORGE / "hcl.git")
    team.job("check", HCL_REV=commit).expect(fails=False, builds=False, says=".tar.gz: OK")

    team.job("check", HCL_REV="v9").expect(fails=True, builds=False, says="no tag or branch v9")
    team.job("check", HCL_GIT_URL=f"{url}/gone").expect(fails=True, builds=False, says="Cannot read")
    Team("").job("check").expect(fails=True, builds=False, says="a fork gets no repository variables")

    archive = next(RELEASE.glob("*.tar.gz"))
    archive.write_bytes(archive.read_bytes()[:-1])
    team.job("check").expect(fails=True, builds=False, says="did NOT match")
    archive.unlink()
    team.job("check").expect(fails=False, builds=True, says="so hcl is built")

    team.push("echo An afterthought. | tee -a bot/harness_changelog/entries/*.md")
    team.job("check", HCL_REV="HEAD").expect(fails=True, builds=True, says="entry-edited")
    team.job("check", HCL_REV="main").expect(fails=True, builds=False, says="entry-edited")
    print("GitHub: a release is downloaded and verified, and a build is kept when the check fails")


def github_keeps_the_index(url: str) -> None:
    team = Team(f"--git-url {url} --rev v1.0.0")

    def rows(branch: str) -> int:
        return sh(f"git show {branch}:bot/HARNESS_CHANGELOG.md", team.origin).count("It waits")

    assert rows("main") == 0
    team.job("index").expect(fails=False, builds=False, says="Regenerate")
    assert rows("main") == 1

    team.merge_an_entry()
    protection = team.origin / "hooks/update"
    protection.write_text('#!/bin/sh\n[ "$1" != refs/heads/main ]\n')
    protection.chmod(0o755)
    team.job("index").expect(fails=False, builds=False, says="compare/main...hcl-index-bot")
    assert (rows("main"), rows("hcl-index-bot")) == (1, 2)
    sh("git fetch; git switch hcl-index-bot; hcl -C bot check --strict", team.clone)

    protection.write_text("#!/bin/sh\nexit 1\n")
    sh("git branch -D hcl-index-bot", team.origin)
    team.job("index").expect(fails=False, builds=False, says="::warning::main refused")
    print("GitHub: the index reaches the trunk, or a branch where the trunk is protected")


def gitlab(url: str) -> None:
    page = (PROJECT / "docs/ci.md").read_text()
    blocks = page.split("## GitLab")[1].split("```yaml")[1:3]
    jobs = yaml.safe_load("".join(block.split("```")[0] for block in blocks))
    job = jobs["harness-changelog"]
    # Either key would make a pipeline that holds this job alone.
    assert "rules" not in job and "only" not in job
    team = Team("")
    sh("git rm -r .github; git commit -m GitLab; git push origin main", team.clone)

    def pipeline(branch: str, job: dict[str, Any] = job, **env: str) -> subprocess.CompletedProcess[str]:
        folder = new_folder()
        sh(f"git clone --single-branch --branch {branch} {team.origin} .; git switch --detach", folder)
        env |= {"GITLAB_CI": "true", "CI_DEFAULT_BRANCH": "main", "CI_PROJECT_DIR": str(folder), "HCL_GIT_URL": url, "HCL_REV": "v1.0.0"}
        script = re.sub(r"(hcl|git) (check|index|add)", r"\1 -C bot \2", "\n".join(job["script"]))
        return shell(script, folder, env)

    def before(branch: str) -> str:
        return sh(f"git rev-parse {branch}~", team.origin)

    passed = pipeline("main", CI_COMMIT_BRANCH="main", CI_COMMIT_BEFORE_SHA=before("main"))
    assert passed.returncode == 0, passed.stdout
    for _ in ("with a new row", "with none"):
        indexed = pipeline("main", jobs["harness-changelog-index"], GITLAB_USER_EMAIL="ci@example.com")
        assert indexed.returncode == 0, indexed.stdout
    assert "It waits" in sh("git show main:bot/HARNESS_CHANGELOG.md", team.origin)
    team.push("git switch -c fix; echo No entry. >bot/harness_changelog/entries/ENTRY-20260314-01.md")
    # A later push must not make the branch's pipeline forget that file.
    team.push("true")
    on_branch = pipeline("fix", CI_COMMIT_BRANCH="fix", CI_COMMIT_BEFORE_SHA=before("fix"))
    on_request = pipeline("fix", CI_MERGE_REQUEST_DIFF_BASE_SHA=sh("git rev-parse main", team.origin))
    for failed in (on_branch, on_request):
        assert failed.returncode == 1 and "invalid-entry" in failed.stdout, failed.stdout
    print("GitLab: the job judges a whole branch, in a branch pipeline and in a merge request's; the index reaches the trunk")


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def main() -> None:
    (SCRATCH / ".gitconfig").write_text(GIT_CONFIG)
    publish()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=FORGE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/hcl.git"
        github_keeps_the_index(url)
        github_gets_hcl(url)
        gitlab(url)


if __name__ == "__main__":
    try:
        main()
    finally:
        shutil.rmtree(SCRATCH)
