"""Makes a Markdown table and a chart from results: python -m benchmarks.report [RESULTS.json]"""

import json
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.data import OUT

RESULTS = OUT / "results.json"
HEADER = (
    "| # | Work | Peer | hb | Peer's time | Speedup | Target | Outcome | Answer "
    "| Peak MB (hb, peer) | First call (hb, peer) |\n"
    "|--:|---|---|--:|--:|--:|--:|---|---|--:|--:|"
)


def speedup(result):
    return result["peer"]["seconds"] / result["product"]["seconds"]


def outcome(result):
    if "failure" in result:
        return "FAILED"
    if not result["is_right"]:
        return "WRONG"
    if result["scale"] != 1:
        return f"trial at scale {result['scale']}"
    product = result["product"]
    if result["memory_limit"] and product["peak"] > result["memory_limit"]:
        return "MISSED on memory"
    if result["speedup"]:
        return "met" if speedup(result) >= result["speedup"] else "MISSED"
    if result["seconds"]:
        extra = product["seconds"] - result.get("peer", {}).get("seconds", 0)
        return "met" if extra <= result["seconds"] else "MISSED"
    return "no target"


def _time(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def _target(result):
    if result["seconds"]:
        return f"{'+' if result['against'] else ''}{_time(result['seconds'])}"
    return f"{result['speedup']}×" if result["speedup"] else ""


def line(result):
    sides = [result[name] for name in ("product", "peer") if name in result]
    times = [_time(side["seconds"]) for side in sides] + [""] * (2 - len(sides))
    cells = [str(result["row"]), result["work"], result["against"] or "", *times]
    cells += [f"{speedup(result):.2f}×" if "peer" in result else "", _target(result)]
    cells += [outcome(result), result.get("failure") or result["note"]]
    cells.append(", ".join(f"{side['peak'] / 1e6:,.1f}" for side in sides))
    cells.append(", ".join(_time(side["first"]) for side in sides))
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def table(results, machine):
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    where = (
        f"{machine['processor']}, {machine['threads']} threads, {machine['system']}; {versions}."
    )
    return "\n".join([HEADER, *map(line, results), "", where, ""])


def chart(results):
    from matplotlib.figure import Figure

    races = [x for x in results if "peer" in x and not x["seconds"]][::-1]
    figure = Figure(figsize=(10, 1.4 + 0.27 * len(races)), layout="constrained")
    axes = figure.subplots()
    for place, race in enumerate(races):
        colour = {"met": "tab:blue", "no target": "grey"}.get(outcome(race), "tab:orange")
        axes.barh(place, speedup(race) - 1, left=1, color=colour, height=0.7)
        if race["speedup"]:
            axes.plot(race["speedup"], place, "k|", markersize=13, markeredgewidth=2)
        remark = "" if outcome(race) == "met" else f"  {outcome(race)}"
        at = axes.get_yaxis_transform()
        axes.text(1.01, place, f"{speedup(race):.1f}×{remark}", transform=at, va="center", size=8)
    labels = [f"{x['work']} · {x['against']}" for x in races]
    axes.set_yticks(range(len(races)), labels, size=8, parse_math=False)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.3g}×")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xlabel="the peer's time over hb's; a black mark is the target", ymargin=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def main(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)] = RESULTS):
    """Write a .md and a .png file beside the results."""
    found = json.loads(file.read_text("utf-8"))
    results = list(found["results"].values())
    file.with_suffix(".md").write_text(table(results, found["machine"]), encoding="utf-8")
    chart(results).savefig(file.with_suffix(".png"), dpi=130)
    print(f"Wrote {file.with_suffix('.md')} and {file.with_suffix('.png')}")


if __name__ == "__main__":
    typer.run(main)
