"""Read by sarif-pydantic and, where SARIF_SCHEMA names the published schema, held against that."""

import json
import os
from pathlib import Path

import jsonschema
from sarif_pydantic import Sarif


def read(path="found.sarif"):
    data = json.loads(Path(path).read_text())
    if schema := os.environ.get("SARIF_SCHEMA"):
        jsonschema.validate(data, json.loads(Path(schema).read_text()))
    assert Sarif.model_validate(data).version == "2.1.0"
    return data["runs"][0]


def test_a_race_has_both_sides_and_a_fix_that_mends_it(cli, racy):
    racy = racy.rename("my 核 #1.py")
    assert cli("run", racy, "--sarif", "found.sarif").status == 1
    run = read()
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == ("race", "error")
    assert "nothing orders" in run["tool"]["driver"]["rules"][0]["shortDescription"]["text"]
    sides = [each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]]
    assert [side["region"]["startLine"] for side in sides] == [15, 7]
    assert {side["artifactLocation"]["uri"] for side in sides} == {"my%20%E6%A0%B8%20%231.py"}
    assert [frame["location"]["logicalLocations"][0]["name"] for frame in result["stacks"][0]["frames"]] == [
        "load",
        "racy",
    ]
    lines = racy.read_text().splitlines(keepends=True)
    for change in reversed(result["fixes"][0]["artifactChanges"][0]["replacements"]):
        region = change["deletedRegion"]
        assert region["startColumn"] == region["endColumn"] == 1
        lines[region["startLine"] - 1 : region["endLine"] - 1] = [change["insertedContent"]["text"]]
    racy.write_text("".join(lines))
    assert cli("run", racy, "--sarif", "found.sarif").status == 0
    assert read()["results"] == []


def test_a_finding_is_given_once_and_keeps_its_fingerprint_when_it_moves(cli, racy):
    cli("run", racy, "--sarif", "before.sarif")
    racy.write_text("\n" + racy.read_text() + "racy[1](np.zeros(64, np.float32))\n")
    cli("run", racy, "--keep-going", "--sarif", "found.sarif")
    (before,), (after,) = read("before.sarif")["results"], read()["results"]
    assert before["partialFingerprints"] == after["partialFingerprints"]
    assert before["locations"] != after["locations"]


def test_a_finding_outside_any_launch(cli, racy):
    racy.write_text("from cceinterp.cce import *\npipe_barrier(PIPE_V)\n")
    cli("run", racy, "--sarif", "found.sarif")
    (result,) = read()["results"]
    assert (result["ruleId"], result["locations"][0]["physicalLocation"]["region"]["startLine"]) == ("wrong-core", 2)


def test_a_path_that_cannot_be_written_is_refused_before_the_run(cli, racy):
    done = cli("run", racy, "--sarif", "nowhere/found.sarif")
    assert (done.status, done.err) == (2, "cceinterp: cannot write nowhere/found.sarif: No such file or directory\n")
