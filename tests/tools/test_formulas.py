import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hb.documenting.formulas import formula
from hb.limits import with_deep_stack
from hb.syntax.modules import Loader

FORMS = {
    "mfrac": "{{{}}}/{{{}}}",
    "msqrt": "√{{{}}}",
    "msub": "{}_{{{}}}",
    "munder": "{}_{{{}}}",
    "msup": "{}^{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "mtr": "{} & {};",
}


def seen(element, forms):
    """What a reader sees, in one line. Rows are invisible, so they group nothing."""
    parts = [seen(child, forms) for child in element]
    if element.tag in forms:
        return forms[element.tag].format(*parts)
    return (element.text or "") + "".join(parts)


def typeset(text, forms=FORMS):
    page = ElementTree.fromstring(formula(Loader().from_text(text, "test").own["f"]))
    return [seen(line, forms) for line in page]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("(a + b) / sqrt(c)", "{a+b}/{√{c}}"),
        ("sum[i, j < n](x[i, j]^2)", "∑_{i,j<n}x_{ij}^{2}"),
        ("sum[i](a + b)", "∑_{i}(a+b)"),
        ("sum[i](if a then 1 else 0) + b", "(∑_{i}{1 & ifa;0 & otherwise;)+b"),
        ("sum[i](a) · b", "(∑_{i}a)⋅b"),
        ("−a · sum[i](b) · c", "(−a⋅∑_{i}b)⋅c"),
        ("a · prod[i](b) + max[j](c)", "a⋅∏_{i}b+max_{j}c"),
        ("if a < b ≤ c then 1 else if d then 2 else 3", "{1 & ifa<b≤c;2 & ifd;3 & otherwise;"),
        ("lambda · sigma2^2 · Delta · pi · rate2", "λ⋅σ_{2}^{2}⋅Δ⋅π⋅rate2"),
        ("y0[i][nb[i, m] + 1]", "y_{0,i,nb_{im}+1}"),
        ("abs(a) + floor(b) + log2(c) + [i ≠ j]", "|a|+⌊b⌋+log_{2}(c)+[i≠j]"),
        ("(1e−12, 2.5e9^2, 0.25, 100.0, ∞)", "(10^{−12},(2.5×10^{9})^{2},0.25,100,∞)"),
        ("(y with [a] ≔ r.mean)", "y[a←r.mean]"),
        ("not (a or b) and c", "(not(aorb)andc)"),
    ],
)
def test_forms(body, expected):
    assert typeset(f"def f ≔ {body}") == [f"f={expected}"]


def test_each_clause_has_its_lines():
    text = 'def f(0, x) ≔ x def f(t, x)[i < 3] ≔ a where a[j] ≔ 1, (b, c) ≔ x require t > 0 else ""'
    lines = ["f(0,x)=x", "f(t,x)_{i}=afori<3", "wherea_{j}=1", "(b,c)=x", "requirest>0"]
    assert typeset(text) == lines


def test_a_definition_that_hides_a_builtin_is_not_drawn_as_one():
    assert typeset("def sqrt(x) ≔ x def f ≔ sqrt(2)") == ["f=sqrt(2)"]


def test_a_text_stays_text():
    assert typeset('def f ≔ einsum("</math>&", x)') == ['f=einsum("</math>&",x)']


def test_a_sum_of_many_terms():
    (line,) = with_deep_stack(lambda: typeset("def f ≔ " + " + ".join(["x"] * 2000)))
    assert line == "f=" + "+".join(["x"] * 2000)


def value(text):
    exact = re.sub(r"\d", r"F(\g<0>)", text).replace("^", "**").replace("−", "-")
    return eval(exact.replace("⋅", "*"), {"F": Fraction})


ARITHMETIC = st.recursive(
    st.sampled_from("2357"),
    lambda inner: (
        st.builds("({}{}{})".format, inner, st.sampled_from("+−⋅/"), inner)
        | st.builds(str.format, st.sampled_from(["(−{})", "({}^2)", "({}^−3)"]), inner)
    ),
    max_leaves=8,
)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(ARITHMETIC)
def test_a_formula_reads_as_the_value_of_its_source(body):
    (line,) = typeset(f"def f ≔ {body}", {"mfrac": "(({})/({}))", "msup": "{}^({})"})
    try:
        expected = value(body)
    except ZeroDivisionError:
        assume(False)
    assert value(line.removeprefix("f=")) == expected
