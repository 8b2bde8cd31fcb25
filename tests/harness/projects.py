"""Fresh .NET projects, and the one Hb.Prelude package that all of them use."""

import os
import shutil
import subprocess
import sysconfig
from importlib.metadata import version

from harness import ROOT
from harness.assemblies import built_once

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <Nullable>enable</Nullable>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
  {}
</Project>"""
LOCAL_FEED_ONLY = """<configuration>
  <packageSources><clear /><add key="local" value="feed" /></packageSources>
  <config><add key="globalPackagesFolder" value="packages" /></config>
</configuration>"""
QUICK = ("--disable-build-servers", "-p:RunAnalyzers=false", "-tl:off")


def output(*words, cwd, succeeds=True):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    own = {"PATH": path, "DOTNET_NOLOGO": "1", "DOTNET_CLI_TELEMETRY_OPTOUT": "1"}
    own |= {"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1", "DOTNET_CLI_UI_LANGUAGE": "en"}
    own["DOTNET_TieredPGO"] = "0"  # profiling only slows so short a run
    words = (shutil.which(words[0], path=path), *words[1:])
    done = subprocess.run(
        words, cwd=cwd, env=os.environ | own, capture_output=True, encoding="utf-8"
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return file


def packed_prelude():
    """The .nupkg file."""
    files = [*ROOT.glob("generated/dotnet/**/*.*"), *ROOT.glob("reducers/dotnet/*.cs")]
    names = [x.relative_to(ROOT) for x in files if x.is_file()]
    sources = {x: (ROOT / x).read_text("utf-8") for x in names if not {"bin", "obj"} & {*x.parts}}
    return built_once(sources, _pack) / "feed" / f"Hb.Prelude.{version('hb-lang')}.nupkg"


def build_with_prelude(dotnet, app):
    """Build the sources in the folder `app` against the package, and give the assembly."""
    put(app.parent / "nuget.config", LOCAL_FEED_ONLY)
    (app.parent / "feed").mkdir()
    shutil.copy(packed_prelude(), app.parent / "feed")
    reference = f'<PackageReference Include="Hb.Prelude" Version="{version("hb-lang")}" />'
    put(app / "app.csproj", PROJECT.format(f"<ItemGroup>{reference}</ItemGroup>"))
    assert " 0 Warning(s)" in output(dotnet, "build", "-o", "bin", *QUICK, cwd=app)
    return app / "bin" / "app.dll"


def _pack(dotnet, sources, folder):
    for name, text in sources.items():
        put(folder / name, text)
    put(folder / "nuget.config", LOCAL_FEED_ONLY)
    (folder / "feed").mkdir()
    said = output(dotnet, "pack", "generated/dotnet", "-o", "feed", *QUICK, cwd=folder)
    assert "warning" not in said
