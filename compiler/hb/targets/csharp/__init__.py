"""The C# target: a public class of doorways, and an internal class of plans and kernels."""

from hb.syntax.modules import shipped


def runtime_files() -> dict[str, str]:
    """The sources that every generated class needs, once for each project."""
    paths = sorted(shipped("runtime/dotnet").glob("*.cs"))
    return {f"HbRuntime/{path.name}": path.read_text(encoding="utf-8") for path in paths}
