"""Damaged and random sources. For a long run: `python tests/trust/fuzzing.py FIRST COUNT`."""

import random
import re
import sys
import traceback
from collections import Counter
from functools import cache
from pathlib import Path

from hb import CompileError
from hb.infer import builtins
from hb.program import Program

CORPUS = Path(__file__).parents[1] / "language" / "programs"
TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*"|\w+|\S')
ODD_TEXT = [*"\0\t\r\n\f\x1b\x85\u2028\ufeff\u202e\u0301\ud800\\\"'`{}#$@;²½٣ªℵ𝑥ﬁ_", "##", "{}"]
NUMBERS = ["0", "1", "2", "3", "0.5", "2.0"] * 5
NUMBERS += ["∞", "1e308", "1e999", "1e-999", "9223372036854775807", "9" * 20, "9" * 5000]
SIGNS = "+ − · / ^ + − · < ≤ = ≠ and or".split()  # noqa: SIM905
FUNCTIONS = sorted(builtins.NAMES)
WORDS = "def fn private record open where require else if then with not ≔ ↦ ( ) [ ] , . : × x n i"
TYPES = ["", "", "", ": n", ": n×p", ": n×n", ": int", ": int n", ": bool", ": 3", ": 0", ": R"]


@cache
def _programs():
    """Each doorway of the corpus, with the definitions that it mentions."""
    programs = []
    for path in sorted(CORPUS.glob("*.hb")):
        text = re.sub(r"(?m)(^| )#.*", "", path.read_text(encoding="utf-8"))
        declarations = re.split(r"(?m)^(?=fn |def |private |record |open )", text)
        heads = [(re.match(r"(?:private )?(?:def|record) (\w+)", x), x) for x in declarations]
        for doorway in (x for x in declarations if x.startswith("fn ")):
            used = [x for head, x in heads if head and head[1] in TOKEN.findall(doorway)]
            programs.append("".join([*used, doorway]))
    return programs


def mistyped(chance):
    """Characters are dropped, doubled or replaced by odd ones, or the end is lost."""
    text = chance.choice(_programs())
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(text) + 1)
        before, after = text[:at], text[at:]
        odd = chance.choice(ODD_TEXT)
        text = before + chance.choice(
            [after[1:], after[:1] + after, odd + after, odd + after[1:], ""]
        )
    return text


def spliced(chance):
    """A run of words comes from another program."""
    words, others = (TOKEN.findall(chance.choice(_programs())) for _ in range(2))
    at, start = chance.randrange(len(words)), chance.randrange(len(others))
    words[at : at + chance.randrange(4)] = others[start : start + chance.randrange(1, 6)]
    return " ".join(words)


def jumbled(chance):
    words = chance.choices([*WORDS.split() * 3, *SIGNS, *NUMBERS[:6], '"{x}"', "sum"], k=12)
    return chance.choice(["", "fn f(x) ↦ ", "fn f("]) + " ".join(words[: chance.randrange(13)])


def grammatical(chance):
    """It parses and its names are bound, but types and shapes are left to luck."""
    pick = chance.choice

    def term(depth, names, indices):
        def sub(*more):
            return term(depth - pick([1, 1, 2]), names, [*indices, *more])

        def subs():
            return ", ".join(sub() for _ in range(pick([1, 1, 1, 2, 2, 3])))

        def element():
            places = [pick(indices * 3 or ["0"]) for _ in range(pick([1, 1, 2]))]
            return f"{pick(names)}[{', '.join(places)}]"

        if depth <= 0:
            return pick([pick(names), element(), pick(NUMBERS), pick(indices or names)])
        i, fold = f"i{len(indices)}", pick(["sum", "sum", "prod", "min", "max", "argmin"])
        return pick(
            [
                *[lambda: f"({sub()} {pick(SIGNS)} {sub()})"] * 4,
                *[lambda: f"{pick(FUNCTIONS)}({subs()})"] * 2,
                lambda: f"{fold}[{i}]({pick(names)}[{i}] · {sub(i)})",
                lambda: f"{fold}[{i} < {pick(['2', '0', 'rows(x)', sub()])}]({sub(i)})",
                lambda: f"(if {sub()} < {sub()} then {sub()} else {sub()})",
                lambda: f"({pick(names)} with [{sub()}] ≔ {sub()})",
                lambda: pick([f"[{sub()} = {sub()}]", f"−{sub()}", f"({subs()})"]),
                lambda: f"{pick(names)}[{subs()}]",
                lambda: pick([f"R({subs()}).v", f"again({sub()}, {sub()})", f"{pick(names)}.v"]),
                lambda: f'einsum("{pick(["i->", "ij->ji", "i,i", "ii->i", "->", ""])}", {subs()})',
            ]
        )()

    def parameter(name):
        return name + pick(TYPES)

    head, indices = pick(
        [("", []), ("", []), ("[i < rows(x)]", ["i"]), ("[i < y, j < i]", ["i", "j"])]
    )
    default = pick(["", "", f" = {term(1, ['x'], [])}"])
    names, steps = ["x", "y"], ""
    if chance.random() < 0.3:
        steps, names = f" where w ≔ {term(1, names, indices)}", [*names, "w"]
    if chance.random() < 0.2:
        steps += f' require {term(1, names, indices)} > 0 else "{{{term(0, names, indices)}}}"'
    text = f"fn f({parameter('x')}, {parameter('y')}{default}){head} ↦ "
    text += term(pick([1, 2, 2, 3]), names, indices) + steps
    if "again" in text:
        text += f"\ndef again(0, x) ≔ x\ndef again(t, x) ≔ again(t − 1, {term(1, ['x', 't'], [])})"
    return text + ("\nrecord R(v: n)" if "R" in text else "")


KINDS = [mistyped, spliced, jumbled, grammatical]


def compiles(source):
    """Whether the source becomes code. A mistake must be shown with its place and a hint."""
    try:
        program = Program.from_text(source)
        program.warnings()
        python, csharp = program.python_files(), program.csharp_files()
    except CompileError as mistake:
        assert re.match(r"source\.hb:\d+:\d+: error: \S", str(mistake))
        assert all(each.hint for each in mistake.diagnostics)
        return False
    for name, text in python.items():
        compile(text.encode(), name, "exec")
    return all(text.encode() for text in csharp.values())


def main(first, count):
    tally = Counter()
    for seed in range(first, first + count):
        kind = KINDS[seed % len(KINDS)]
        source = kind(random.Random(seed))
        try:
            tally[kind.__name__, "compiled" if compiles(source) else "refused"] += 1
        except Exception as fault:
            place = traceback.extract_tb(fault.__traceback__)[-1]
            tally[
                key := ("FAULT", f"{type(fault).__name__} in {place.filename}:{place.lineno}")
            ] += 1
            if tally[key] <= 3:
                print(f"seed {seed}: {key[1]}: {fault!s:.200}\n  {source!r:.400}", flush=True)
    for key, times in sorted(tally.items()):
        print(times, *key)
    return any(kind == "FAULT" for kind, _ in tally)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
