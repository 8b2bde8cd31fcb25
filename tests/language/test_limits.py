"""Large programs compile to code of their own size, and those past a limit are refused."""

import pytest

import hb
from hb import limits
from hb.program import Program


def doubling(count):
    lines = [f"def d{k + 1}(x) ≔ d{k}(x + 1) − d{k}(x / 2)" for k in range(count)]
    return "\n".join(["def d0(x) ≔ x · x", *lines, f"fn f(x) ↦ d{count}(x)"])


def output_size(source):
    program = Program.from_text(source)
    return sum(map(len, (program.python_files() | program.csharp_files()).values()))


def test_definitions_that_each_call_the_last_twice_grow_with_the_source():
    assert output_size(doubling(30)) < 3 * output_size(doubling(15))


@pytest.mark.parametrize(
    ("step", "use"),
    [
        ("y · 0.5 · y", "sum[i](d30(x[i]))"),
        ("(y and x > 1) or (y and x < 0)", "sum[i < t](if d30(i) then x[i + t] else 0)"),
    ],
)
def test_a_value_that_each_definition_uses_twice(step, use):
    first = "x" if "·" in step else "x > 3"
    lines = [f"def d{k + 1}(x) ≔ {step} where y ≔ d{k}(x)" for k in range(30)]
    assert (
        output_size("\n".join([f"def d0(x) ≔ {first}", *lines, f"fn f(x: n, t: int) ↦ {use}"]))
        < 50_000
    )


def test_calls_that_are_not_written_out_give_the_same_value(target):
    def expected(k, x):
        return expected(k - 1, x + 1) - expected(k - 1, x / 2) if k else x * x

    assert target.source(doubling(11)).f(3) == pytest.approx(expected(11, 3), abs=1e-9)


def test_a_sum_of_two_thousand_terms(target):
    source = "fn f(x) ↦ " + " + ".join(f"{k}·x" for k in range(2000))
    assert target.source(source).f(2) == 2000 * 1999


def chain(count):
    return "".join(f"def d{k + 1} ≔ d{k}\n" for k in range(count)) + "def d0 ≔ 1"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("#" * (limits.SOURCE_BYTES + 1), "longer than"),
        ("fn f(x) ↦ " + "−" * limits.EXPRESSION_DEPTH + "x", "nested more than"),
        (chain(limits.CALL_DEPTH + 1), "calls are nested"),
        (f"fn f(x: {'×'.join('n' * (limits.RANK + 1))}) ↦ x", "more than 8 axes"),
        ("fn f() ↦ " + "sum[i < 2](" * 13 + "1" + ")" * 13, "indices and loops are nested"),
    ],
    ids=["bytes", "depth", "calls", "rank", "ranges"],
)
def test_past_a_limit(source, message):
    with pytest.raises(hb.CompileError, match=message):
        hb.compile(source)


@pytest.mark.parametrize("line", ["def a{} = 1\n", "def a{} ≔ unknown\n"])
def test_a_flood_of_mistakes_is_cut_short(line):
    with pytest.raises(hb.CompileError) as caught:
        hb.compile("".join(map(line.format, range(1000))))
    assert len(caught.value.diagnostics) == limits.ERRORS_SHOWN
