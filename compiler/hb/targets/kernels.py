"""What the printers of kernels share: names for locals, and one copy of each kernel."""

from __future__ import annotations

from collections.abc import Callable

from hb.lower.code import Kernel, Local
from hb.targets.names import Names


class LocalNames(dict[Local, str]):
    def __init__(self, names: Names) -> None:
        self.names = names

    def __missing__(self, local: Local) -> str:
        self[local] = self.names.fresh(local.hint)
        return self[local]


class KernelSet:
    """The kernels of one file. `printed` gives a kernel's text under a name."""

    _PLACEHOLDER = "\0"

    def __init__(
        self, names: Names, printed: Callable[[Kernel, str], str], prefix: str = ""
    ) -> None:
        self.prefix = prefix
        self.names = names
        self.printed = printed
        self.by_text: dict[str, str] = {}

    def name(self, kernel: Kernel) -> str:
        text = self.printed(kernel, self._PLACEHOLDER)
        if text not in self.by_text:
            self.by_text[text] = self.prefix + self.names.fresh(f"{kernel.name[:40]}_kernel")
        return self.by_text[text]

    @property
    def texts(self) -> list[str]:
        return [text.replace(self._PLACEHOLDER, name, 1) for text, name in self.by_text.items()]
