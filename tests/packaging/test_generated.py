"""generated/ is what the compiler makes of the Prelude today."""

import pytest

from harness import PRELUDE, ROOT
from hb import building


@pytest.mark.parametrize(
    ("language", "folder", "pattern"),
    [("python", "hb_prelude", "*.py"), ("csharp", "dotnet", "*.cs")],
)
def test_generated_code_is_not_stale(language, folder, pattern):
    out = ROOT / "generated" / folder
    sources = sorted(PRELUDE.glob("*.hb"))
    settings = {"export_all": True, "namespace": "Hb.Prelude", "processes": 2}
    fresh = building.generate(sources, language, **settings).files
    kept = {
        file.relative_to(out).as_posix(): file.read_text("utf-8")
        for file in (*out.glob(pattern), *out.glob(f"HbRuntime/{pattern}"))
        if file.name != "__init__.py"
    }
    assert sorted(kept.keys() - fresh.keys()) == [], "no source makes these: delete them"
    stale = sorted(name for name in fresh if kept.get(name) != fresh[name])
    assert stale == [], "run `make generate`"
