"""Whatever is done to a good program, it compiles or gets a message."""

import random
import re
from pathlib import Path

import pytest

from hb import CompileError
from hb.program import Program

CORPUS = sorted((Path(__file__).parents[1] / "language" / "programs").glob("*.hb"))
TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*"|[\w.]+|\S')
SPARE = ["0", "1.5", "true", "∞", "(1, 2)", "x[0]", "sum", "rows", '"a"', "−", "=", "int", "n×n"]


def damaged(path, seed):
    """One doorway of a file, with all its defs, and one or two words changed."""
    chance = random.Random(seed)
    text = re.sub(r"(?m)(^| )#.*", "", path.read_text(encoding="utf-8"))
    declarations = re.split(r"(?m)^(?=fn |def |private |record |open )", text)
    kept = [each for each in declarations if not each.startswith("fn ")]
    doorway = chance.choice([each for each in declarations if each.startswith("fn ")])
    words = TOKEN.findall("\n".join([*kept, doorway]))
    for _ in range(chance.choice([1, 1, 2])):
        place = chance.randrange(len(words))
        alike = [each for each in words if each[:1].isalnum() == words[place][:1].isalnum()]
        words[place] = chance.choice(chance.choice([alike, alike, alike, SPARE, [""]]))
    return " ".join(words)


def compiles(source):
    try:
        program = Program.from_text(source)
        program.warnings()
    except CompileError as mistake:
        assert re.match(r"source\.hb:\d+:\d+: error: .*\n.*\n +\^", str(mistake))
        assert all(each.hint for each in mistake.diagnostics)
        return False
    for name, text in program.python_files().items():
        compile(text, name, "exec")
    return bool(program.csharp_files())


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_damaged_programs(path):
    outcomes = [compiles(damaged(path, seed)) for seed in range(40)]
    assert False in outcomes
