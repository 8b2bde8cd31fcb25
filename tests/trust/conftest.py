"""The one C# program that the tests in this directory run."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from harness import assemblies
from harness.programs import program
from hb.runners import build
from hb.targets.csharp import runtime_files

DIRECTORY = Path(__file__).resolve().parent


@pytest.fixture(scope="session")
def run_scenario():
    """Runs a scenario of Scenarios.cs with more environment variables, and parses its output."""
    sources = runtime_files()
    for file in sorted(DIRECTORY.glob("*.hb")):
        sources |= program(file).csharp_files("Acme")
    sources |= {file.name: file.read_text("utf-8") for file in DIRECTORY.glob("*.cs")}
    command = [assemblies.dotnet(), assemblies.built_once(sources, build) / "Doorways.dll"]

    def run(scenario, **variables):
        environment = os.environ | variables
        return json.loads(
            subprocess.check_output([*command, scenario], env=environment, timeout=300)
        )

    return run
