"""`hb warm`: fills the kernel cache, so that no later call waits for the machine-code compiler."""

from functools import partial
from typing import Annotated

import typer

from hb.cli.options import ExportAll, SearchPath


def warm(
    modules: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE|MODULE...",
            help="Source files, folders of them, generated .py files, or modules such as "
            "`hb_prelude.manifold`. By default, the whole Prelude.",
        ),
    ] = None,
    export_all: ExportAll = False,
    path: SearchPath = None,
    shared: Annotated[
        bool,
        typer.Option("--shared", help="Let all users read the cache. They trust only root's."),
    ] = False,
) -> None:
    """Compile kernels ahead of time, for servers and read-only images.

    They go to the folder that HB_CACHE names, or else to the user's cache, and serve processors
    of this kind only.
    """
    import tempfile

    from rich.console import Console
    from rich.progress import track

    from hb import warming
    from hb.diagnostics import counted
    from hb.sources import UsageError
    from hb_runtime.native import NativeUnavailable, cache
    from hb_runtime.pool import thread_count

    # The cache itself keeps quiet about a folder that it cannot write to.
    folder = cache.folder()
    tempfile.TemporaryFile(dir=folder).close()
    for own in (folder, folder.parent) if shared else ():
        own.chmod(own.stat().st_mode | 0o055)
    console = Console(stderr=True)
    bar = partial(track, console=console, transient=True, disable=not console.is_terminal)
    try:
        count = warming.warm(
            modules or ["hb_prelude"],
            path or (),
            export_all=export_all,
            processes=thread_count(),
            track=lambda steps, total: bar(steps, "Compiling", total),
        )
    except NativeUnavailable as reason:
        raise UsageError(f"kernels cannot be compiled: {reason}") from None
    print(f"{counted(count, 'kernel')} ready in {folder}")
