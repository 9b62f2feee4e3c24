"""The check as other people's tools see it: SARIF and JUnit readers, GitHub Actions, pre-commit.

Run by `.ci/run gate`, which installs those tools and sets WIKIC and WIKIC_TOOLS.
"""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import junitparser
import yaml

REPOSITORY = Path(__file__).resolve().parents[2]
WIKIC = Path(os.environ["WIKIC"])
SARIF_SCHEMA = Path(os.environ["WIKIC_TOOLS"]) / "sarif-2.1.0.json"
AWKWARD_NAME = "a <&> 100%, é #1.md"


class GateTest(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.root = self.scratch / "notes"
        self.run_command("git", "init", "--quiet", self.root, cwd=self.scratch)
        self.write("oak.md", "# The oak\n")

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def run_command(self, *command, code=0, cwd=None, **variables):
        environment = os.environ | variables
        done = subprocess.run(
            command, cwd=cwd or self.root, env=environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout

    def report(self, output_format, code):
        path = self.scratch / f"report.{output_format}"
        path.write_text(self.run_command(WIKIC, "check", "--format", output_format, code=code))
        return path

    def write_one_finding_of_each_severity(self):
        self.write(AWKWARD_NAME, '[[<"&{0}\x1b>]] [[oak#Gone]] [[The oak]]\n')


class Formats(GateTest):
    def validate(self, report, code=0):
        # One of the schema's patterns has a stray bracket, which Unicode mode rejects.
        options = ["--regex-variant", "nonunicode", "--schemafile", SARIF_SCHEMA]
        self.run_command("check-jsonschema", *options, report, code=code)

    def test_sarif_fits_the_schema(self):
        self.validate(self.report("sarif", code=0))
        self.write_one_finding_of_each_severity()
        report = self.report("sarif", code=1)
        self.validate(report)
        results = json.loads(report.read_text())["runs"][0]["results"]
        self.assertEqual([result["level"] for result in results], ["error", "warning", "note"])

        report.write_text(report.read_text().replace('"note"', '"hint"'))
        self.validate(report, code=1)

    def test_junit_is_read_with_one_failure_for_each_error(self):
        def cases(code):
            suites = junitparser.JUnitXml.fromfile(str(self.report("junit", code)))
            return [(case.classname, case.is_passed) for suite in suites for case in suite]

        self.assertEqual(cases(code=0), [("wikic", True)])
        self.write_one_finding_of_each_severity()
        self.assertEqual(cases(code=1), [(AWKWARD_NAME, it) for it in (False, True, True)])


class Action(GateTest):
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())

    def run_action(self, code, **given):
        """Runs the last step as a runner does. With `binary` given, there is no other."""
        inputs = {name: it["default"] for name, it in self.action["inputs"].items()}
        inputs |= {"binary": str(WIKIC)} | {key.replace("_", "-"): given[key] for key in given}
        step = self.action["runs"]["steps"][-1]
        variables = {
            name: inputs[re.search(r"inputs\.([\w-]+)", value)[1]]
            for name, value in step["env"].items()
        }
        variables["GITHUB_ACTION_PATH"] = str(REPOSITORY)
        return self.run_command(
            "bash", "-eo", "pipefail", "-c", step["run"], code=code, **variables
        )

    def test_the_definition_and_the_guide_pass_their_linters(self):
        schema = ["--builtin-schema", "vendor.github-actions"]
        self.run_command("check-jsonschema", *schema, REPOSITORY / "action.yml")

        # actionlint reads only workflows, so the steps go into one that has the same inputs.
        inputs = {name: {"type": "string"} for name in self.action["inputs"]}
        job = {"runs-on": "ubuntu-latest", "steps": self.action["runs"]["steps"]}
        workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
        self.write(".github/workflows/steps.yml", yaml.safe_dump(workflow))

        (self.root / "wikic").symlink_to(REPOSITORY)
        guide = (REPOSITORY / "docs/ci.md").read_text()
        examples = re.findall(r"```yaml\n(# \.github/workflows/.*?)```", guide, re.DOTALL)
        self.assertTrue(examples)
        for number, example in enumerate(examples):
            self.write(
                f".github/workflows/{number}.yml", re.sub(r"OWNER/wikic@\S+", "./wikic", example)
            )
        self.run_command("actionlint")

    def test_it_annotates_and_fails_on_errors(self):
        self.write("docs/a.md", "[[oak#Gone]]\n")
        self.assertIn("::warning title=unresolved-heading,file=docs/a.md,", self.run_action(0))
        self.run_action(1, deny="split-link,\n warnings ")
        self.run_command(WIKIC, "check", "--baseline", "old findings.json", "--update-baseline")
        self.run_action(0, deny="warnings", baseline="old findings.json")

    def test_it_leaves_a_sarif_file_unless_the_check_could_not_run(self):
        self.write("a.md", "[[gone]]\n")
        self.run_action(1, sarif_file="out/wikic.sarif")
        log = json.loads((self.root / "out/wikic.sarif").read_text())
        self.assertEqual(len(log["runs"][0]["results"]), 1)
        self.run_action(2, sarif_file="out/wikic.sarif", paths="missing")
        self.assertFalse((self.root / "out/wikic.sarif").exists())

    def test_inputs_stay_text(self):
        for step in self.action["runs"]["steps"]:
            self.assertNotIn("${{", step.get("run", ""))
        folders = ["two words", "$(touch ran)", "--fix", "*"]
        for folder in [*folders, "other"]:
            self.write(f"{folder}/a.md", "[[gone]]\n")
        printed = self.run_action(1, paths="\r\n".join(folders))
        self.assertEqual(sorted(re.findall(r"file=(.*?)/a\.md", printed)), sorted(folders))
        self.assertFalse((self.root / "ran").exists())

    def test_the_cache_key_follows_the_source(self):
        self.write(".github/action/identify", (REPOSITORY / ".github/action/identify").read_text())
        first = self.run_command("bash", ".github/action/identify")
        self.assertRegex(first, r"^key=[0-9a-f]{64}\n$")
        self.write("target/debug/wikic", "")
        self.assertEqual(self.run_command("bash", ".github/action/identify"), first)
        self.write("oak.md", "changed")
        self.assertNotEqual(self.run_command("bash", ".github/action/identify"), first)


class PreCommit(GateTest):
    def try_hook(self, code):
        return self.run_command(
            *("pre-commit", "try-repo", REPOSITORY, "wikic-check-system"),
            code=code,
            PATH=f"{WIKIC.parent}{os.pathsep}{os.environ['PATH']}",
            PRE_COMMIT_HOME=str(self.scratch / "pre-commit"),
        )

    def test_deleting_a_linked_note_fails_the_hook(self):
        self.run_command("pre-commit", "validate-manifest", REPOSITORY / ".pre-commit-hooks.yaml")
        self.write("a.md", "[[oak]]\n")
        self.run_command("git", "add", ".")
        self.assertIn("Passed", self.try_hook(0))
        self.run_command("git", "rm", "--quiet", "--force", "oak.md")
        self.assertIn("no entity named `oak`", self.try_hook(1))


if __name__ == "__main__":
    unittest.main()
