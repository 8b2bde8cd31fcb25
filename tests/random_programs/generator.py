"""Writes well-typed random programs over the whole language, and arguments for them.

Targets may add up a sum in different orders. So that this never flips a comparison, inputs are
small multiples of a quarter, and whatever jumps (a test, a floor, an order) reads only values that
are `exact`: built from the inputs without rounding.
"""

from dataclasses import dataclass, field, replace

import numpy as np

PARAMETERS = {
    "x": ("exact", ("n", "p")),
    "y": ("exact", ("m", "p")),
    "a": ("exact", ("n", "n")),
    "v": ("exact", ("n",)),
    "w": ("exact", ("p",)),
    "nb": ("int", ("n", "k")),
    "b": ("int", ("n",)),
    "g": ("exact", ()),
    "t": ("int", ()),
}
SIZES = ("n", "n", "n", "m", "p", "p", "k", "2")
HEAD = "x: n×p, y: m×p, a: n×n, v: n, w: p, nb: int n×k, b: int n, g: real, t: int"
PASSED = ", ".join(PARAMETERS)


@dataclass(frozen=True)
class Scope:
    values: dict = field(default_factory=lambda: dict(PARAMETERS))  # kind and shape, by name
    indices: dict = field(default_factory=dict)  # a size that each index stays below

    def with_value(self, name, kind, shape=()):
        return replace(self, values={**self.values, name: (kind, tuple(shape))})

    def with_index(self, name, size):
        return replace(self, indices={**self.indices, name: size})


class Writer:
    """`random` is a `random.Random`, or hypothesis's, which then shrinks toward first choices."""

    def __init__(self, random, name):
        self.random, self.name = random, name
        self.definitions = []
        self.count = 0
        self.loops = 0

    def pick(self, *choices):
        return choices[self.random.randrange(len(choices))]

    def either(self, *writers):
        return self.pick(*writers)()

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def program(self):
        scope, steps, names = Scope(), [], []
        for _ in range(self.pick(1, 2, 3, 4)):
            name = self.fresh("z")
            text, kind, shape = self.array(name, scope)
            steps.append(f"  where {text}")
            scope = scope.with_value(name, kind, shape)
            names.append(name)
            if self.pick(*[False] * 7, True):
                test, shown = self.bool(scope, 2), self.int(scope, 1)
                steps.append(f'  require {test} or t < 2 else "refused at {{{shown}}}"')
        results = [name for name in names[:-1] if self.pick(False, False, True)] + names[-1:]
        result = f"({', '.join(results)})" if results[1:] else results[0]
        doorway = "\n".join([f"fn {self.name}({HEAD}) ↦ {result}", *steps])
        return "\n".join([*self.definitions, doorway]) + "\n"

    # Arrays: each gives a binding's text, its kind and its shape

    def array(self, name, scope):
        makers = [*[self.table] * 6, self.whole, self.whole, self.update, *[self.array_loop] * 2]
        return self.pick(*makers, self.scatter, self.neighbours, self.record)(name, scope)

    def table(self, name, scope, kind=None, shape=None, depth=3):
        kind = kind or self.pick("exact", "exact", "real", "real", "int", "bool")
        if shape is None:
            shape = [self.pick(*SIZES) for _ in range(self.pick(1, 2, 2, 1, 0, 2, 3))]
        indices = [self.fresh("i") for _ in shape]
        for index, size in zip(indices, shape, strict=True):
            scope = scope.with_index(index, size)
        head = ", ".join(f"{index} < {size}" for index, size in zip(indices, shape, strict=True))
        body = self.scalar(kind, scope, self.pick(*range(1, depth + 1), depth))
        return f"{name}{f'[{head}]' if shape else ''} ≔ {body}", kind, shape

    def whole(self, name, scope):
        arrays = [(x, *type) for x, type in scope.values.items() if type[0] == "exact" and type[1]]
        one, _, shape = self.pick(*reversed(arrays))
        other, _, own = self.pick(*(each for each in arrays if each[2] == shape[-len(each[2]) :]))
        last, fewer = shape[-1], f"min({shape[-1]}, {self.pick(2, 1, 't')})"
        kept = f"min({last}, 2)"
        choices = [
            (f"{one} {self.pick('+', '−', '·')} {other}", "exact", shape),
            (f"if {one} > {other} then {one} else g", "exact", shape),
            (f"tanh({one}) · g", "real", shape),
            (f"sort({one})", "exact", shape),
            (f"argsort({one})", "int", shape),
            (f"leading({one}, {kept})", "exact", (*shape[:-1], kept)),
            (f"smallest({one}, {fewer})", "int", (*shape[:-1], fewer)),
            (f"sum({one})", "exact", ()),
        ]
        for right, _, own in arrays:
            if len(shape) == len(own) == 2 and own[0] == last:
                choices += [(f'einsum("ij,jk->ik", {one}, {right})', "exact", (shape[0], own[1]))]
            if len(shape) == len(own) == 2 and own[0] == shape[0]:
                choices += [(f'einsum("ji,jk->ik", {one}, {right})', "exact", (last, own[1]))]
        text, kind, shape = self.pick(*choices)
        return f"{name} ≔ {text}", kind, shape

    def update(self, name, scope):
        arrays = [(x, type[1]) for x, type in scope.values.items() if type[0] == "exact"]
        array, shape = self.pick(*(each for each in arrays if each[1]))
        return self.replaced(name, scope, array, shape), "exact", shape

    def replaced(self, name, scope, array, shape):
        depth = self.pick(*range(1, len(shape) + 1))
        places = ", ".join(f"mod({self.int(scope, 1)}, {size})" for size in shape[:depth])
        part = self.fresh("part")
        row = self.table(part, scope, "exact", shape[depth:], 2)[0]
        return f"{row}, {name} ≔ {array} with [{places}] ≔ min(max(floor({part}), −4), 4)"

    def scatter(self, name, scope):
        size, inner = self.pick(*SIZES), scope.with_index("j", "n")
        value, target = self.exact(inner.with_index("c", "p"), 1), self.int(inner, 1)
        extreme = self.pick(
            f"max(−9, max[j < n](if {target} = i then {value} else −∞))",
            f"min(9, min[j < n](if i = {target} then {value} else ∞))",
        )
        means = f"{name}Mean[i < {size}, c < p] ≔ sum[j < n]([mod(b[j], {size}) = i] · x[j, c])"
        spread = f"sum[j < n]([{target} = i] · (x[j, c] − {name}Mean[i, c]))"
        return self.pick(
            (f"{means}, {name}[i < n, c < p] ≔ {name}Mean[mod(b[i], {size}), c]", "exact", "np"),
            (f"{means}, {name}[i < {size}, c < p] ≔ {spread}", "exact", [size, "p"]),
            (f"{name}[i < {size}] ≔ sum[j < n]([{target} = i])", "exact", [size]),
            (
                f"{name}[i < {size}, c < p] ≔ sum[j < n]([i = {target}] · {value})",
                "exact",
                [size, "p"],
            ),
            (f"{name}[i < {size}, c < p] ≔ {extreme}", "exact", [size, "p"]),
            (f"{name}[i < n, c < k] ≔ sum[j]([b[j] = i and {target} = c])", "exact", ["n", "k"]),
            (f"{name}[i < n] ≔ sum[j, l]([nb[j, l] = i] · {self.exact(inner, 1)})", "exact", ["n"]),
        )

    def neighbours(self, name, scope):
        """A weighted sum of scattered rows, whose count may differ from row to row."""
        i, j, c = self.fresh("i"), self.fresh("j"), self.fresh("i")
        inner = scope.with_index(i, "n").with_index(j, "k")
        ragged = f"mod(11 · {self.int(scope.with_index(i, 'n'), 1)}, 70) − 2"
        count, other = self.pick(
            ("k", f"nb[{i}, {j}]"), (ragged, f"mod({j} + b[{i}], n)"), (i, f"b[{j}]")
        )
        inner = inner if count == "k" else scope.with_index(i, "n").with_index(j, "99")
        apart = f"sum[cc]((x[{i}, cc] − x[{other}, cc])^2)"
        weight = self.pick(f"exp(−{apart})", f"1 / (1 + {apart})", self.exact(inner, 1))
        value = self.pick(f"x[{other}, {c}]", f"(x[{i}, {c}] − x[{other}, {c}]) · w[{c}]")
        total = f"sum[{j} < {count}]({weight} · {value})"
        outer = self.exact(scope.with_index(i, "n").with_index(c, "p"), 1)
        return f"{name}[{i} < n, {c} < p] ≔ {total} + {outer}", "real", ["n", "p"]

    def record(self, name, scope):
        record, part = self.fresh(f"R{self.name}_"), self.fresh("part")
        self.definitions.append(f"record {record}(first: n, second: real)")
        vector = self.table(part, scope, "exact", ["n"], 2)[0]
        sides = [f"{record}({each}, {self.exact(scope, 1)})" for each in (part, "v")]
        chosen = f"if {self.bool(scope, 1)} then {sides[0]} else {sides[1]}"
        return (
            f"{vector}, r{name} ≔ {chosen}, {name} ≔ r{name}.first · r{name}.second",
            "exact",
            "n",
        )

    def array_loop(self, name, scope):
        arrays = [(x, type[1]) for x, type in scope.values.items() if type[0] == "exact"]
        start, shape = self.pick(*(each for each in arrays if each[1]))
        loop, other = self.fresh(f"{self.name}Loop"), self.pick("s", "old", "next")
        inner, head, row, whole = Scope().with_value("turn", "int"), name, "0", shape
        if self.pick(False, True):  # each row has a loop of its own
            rows, row = shape[0], self.fresh("i")
            inner, head = inner.with_index("row", rows), f"{name}[{row} < {rows}]"
            is_whole = len(shape) == 1 or self.pick(False, False, False, True)
            start, shape = (start, shape) if is_whole else (f"{start}[{row}]", shape[1:])
            whole = (rows, *shape)
        inner = inner.with_value("s", "exact", shape).with_value("old", "exact", shape)
        if self.pick(False, True):
            step = self.replaced("next", inner, "s", shape)
        else:
            step = self.table("raw", inner, "exact", shape)[0]
            step += ", next ≔ min(max(floor(4 · raw) / 4, −4), 4)"
        self.definitions += [
            f"def {loop}(0, {HEAD}, row, s, old) ≔ {self.pick('s', 's − old')}",
            f"def {loop}(turn, {HEAD}, row, s, old) ≔",
            f"  {loop}(turn − 1, {PASSED}, row, next, {other}) where {step}",
        ]
        turns = self.pick("t", 2, "t", f"mod({row}, 3)")
        return f"{head} ≔ {loop}({turns}, {PASSED}, {row}, {start}, {start})", "exact", whole

    # Scalars

    def scalar(self, kind, scope, depth):
        return getattr(self, kind)(scope, depth)

    def read(self, kind, scope, depth):
        """An element of a value of this kind, most often at plain indices."""
        named = [(name, shape) for name, (own, shape) in scope.values.items() if own == kind]
        sizes = set(scope.indices.values())
        plain = [each for each in named if sizes.issuperset(each[1])]
        plain += [each for each in plain if each[1]] * 2 + [x for x in plain if x[0][-1].isdigit()]
        if not named:
            return None
        name, shape = self.pick(*reversed(plain if plain and self.pick(1, 1, 1, 1, 0) else named))
        places = [self.place(size, scope, depth) for size in shape]
        return f"{name}[{', '.join(places)}]" if places else name

    def place(self, size, scope, depth):
        plain = [index for index, own in scope.indices.items() if own == size]
        if plain and self.pick(*[True] * 7, False):
            return self.pick(*plain)
        position = self.int(scope, depth - 1) if depth >= 0 else "t"
        return self.pick(
            *[f"mod({position}, {size})"] * 4,
            *[f"min(max({position}, 0), {size} − 1)"] * 2,
            *[f"{size} − 1 − {index}" for index in plain],
            f"{position} + b[0]",  # which may be refused
        )

    def reduction(self, fold, kind, scope, depth):
        index, size = self.fresh("j"), self.pick(*SIZES)
        below = [name for name, own in scope.indices.items() if own == size]
        bound = self.pick(*[size] * 4, *below, *(f"{x} + 1" for x in below), f"min({size}, t − 2)")
        body = self.scalar(kind, scope.with_index(index, size), depth - 1)
        return f"{fold}[{index} < {bound}]({body})"

    def pairs(self, scope):
        """A product or a squared distance between rows, which the rewrites look for."""
        matrices = [x for x, type in scope.values.items() if type[0] == "exact"]
        matrices = [x for x in matrices if tuple(scope.values[x][1][1:]) == ("p",)]
        sides = [self.pick(*matrices) for _ in range(2)]
        u, v = (f"{x}[{self.place(scope.values[x][1][0], scope, 0)}, cc]" for x in sides)
        masked = f"sum[cc]([{u} > 0] · {u} · {v})"
        return self.pick(f"sum[cc](({u} − {v})^2)", f"sum[cc]({u} · {v})", masked)

    def kernel_sum(self, scope, depth):
        """A sum over all pairs with a symmetric factor, which is computed for half of them."""
        rows = [index for index, size in scope.indices.items() if size == "n"]
        i, j = self.pick(*rows, self.fresh("j")), self.fresh("j")
        weight = self.exact(scope.with_index(i, "n").with_index(j, "n"), depth - 1)
        term = f"{weight} / (1 + sum[cc]((x[{i}, cc] − x[{j}, cc])^2))"
        return f"sum[{j}]({term})" if i in rows else f"sum[{i}, {j}]({term})"

    def solver(self, scope):
        """A number from a whole-array operation, in a definition that has a default."""
        name = self.fresh(f"{self.name}Solver")
        result = self.pick(
            "sum(solve(raised, w))",  # which is singular for s = 0
            "sum(values^2) where (values, vectors) ≔ eigenByValue(gram)",
            "max(0, max(values)) where (values, vectors) ≔ eigenByMagnitude(gram + s^2)",
            "sum(values^2) + sum(vectors^2) where (values, vectors) ≔ singularPairs(x − s)",
            "sum(contract(contract(x, gram), w) · v) / 64",
            "sum(convolve(a, window) · a)",
            "sum(min(pathsFrom(points, b, lengths, n, b), 9))",  # refused for s < 0
            "sum(values) where (values, vectors) ≔ lowestEigen(points, points, v^2, n, min(n, 2))",
        )
        self.definitions += [
            f"def {name}({HEAD}, half, times = 2) ≔ {result.partition(' where')[0]}",
            "  where s ≔ half · times, gram[c, e] ≔ sum[i](x[i, c] · x[i, e]),",
            "        raised[c, e] ≔ s · (gram[c, e] + [c = e]),",
            "        window[c < max(2 · n − 1, 0), e < max(2 · n − 1, 0)] ≔ s + c − e / 4,",
            "        points[i < n] ≔ i, lengths ≔ s · (1 + v^2)",
            "".join(result.partition("where")[1:]),
        ]
        return f"{name}({PASSED}, {self.exact(scope, 0)})"

    def mean(self, scope, depth):
        """A sum with a factor that is ∞ just where the sum has no terms."""
        index, size = self.fresh("j"), self.pick(*SIZES)
        count = self.pick(size, *(name for name, own in scope.indices.items() if own == size))
        term = self.exact(scope.with_index(index, size), depth - 1)
        return f"sum[{index} < {count}]({term} · (1 / {count}))"

    def write_masked_term(self, scope, depth):
        """A quotient that is ∞ or NaN just where an indicator removes it, perhaps in a sum."""
        index, size = self.fresh("j"), self.pick(*SIZES)
        is_summed = self.pick(False, True)
        inner = scope.with_index(index, size) if is_summed else scope
        divisor, factor = self.exact(inner, 0), self.exact(inner, depth - 1)
        term = self.pick(
            f"([{divisor} ≠ 0] · {factor} / {divisor})",
            f"({factor} · (1 / {divisor}) · [{self.bool(inner, 0)} and {divisor} ≠ 0])",
            f"((1 − [{divisor} = 0]) / {divisor} · {factor})",
        )
        return f"sum[{index} < {size}]({term})" if is_summed else term

    def choice(self, kind, scope, depth):
        then, otherwise = (self.scalar(kind, scope, depth - 1) for _ in range(2))
        return f"(if {self.bool(scope, depth - 1)} then {then} else {otherwise})"

    def own_loop(self, scope, depth):
        """A loop that stops by itself, perhaps under an index."""
        if self.loops > 1:
            return "g"
        self.loops += 1
        loop = self.fresh(f"{self.name}While")
        inner = Scope().with_value("s", "exact").with_value("left", "int")
        step = f"min(max(floor({self.exact(inner, 2)}), −4), 4)"
        self.definitions.append(
            f"def {loop}(left, s, {HEAD}) ≔ if left > 0 and {self.bool(inner, 1)}"
            f" then {loop}(left − 1, {step}, {PASSED}) else s"
        )
        start = self.exact(scope, depth - 1)
        return f"{loop}(mod({self.int(scope, 1)}, 4), {start}, {PASSED})"

    def exact(self, scope, depth):
        def less():
            return self.exact(scope, depth - 1)

        if depth <= 0:
            return self.pick(*[self.read("exact", scope, depth)] * 5, "0.5", "2.0")
        return self.either(
            lambda: self.exact(scope, 0),
            *[lambda: f"({less()} {self.pick('+', '−')} {less()})"] * 2,
            *[lambda: f"({self.exact(scope, 0)} · {less()})"] * 2,
            *[lambda: self.reduction("sum", "exact", scope, depth)] * 3,
            lambda: f"min(9, {self.reduction('min', 'exact', scope, depth)})",
            lambda: f"max(−9, {self.reduction('max', 'exact', scope, depth)})",
            lambda: f"{self.pick('min', 'max')}({less()}, {less()})",
            lambda: f"{self.pick('abs', 'sign', '−')}({less()})",
            lambda: f"mod({less()}, {self.pick('1.5', '−2.0')})",
            lambda: f"({self.int(scope, depth - 1)} / 4)",
            lambda: f"[{self.bool(scope, depth - 1)}]",
            lambda: self.choice("exact", scope, depth),
            lambda: self.pairs(scope),
            lambda: self.own_loop(scope, depth),
        )

    def real(self, scope, depth):
        def less():
            return self.real(scope, depth - 1)

        if depth <= 0:
            return self.read("real", scope, depth) or self.exact(scope, 0)
        return self.either(
            lambda: self.exact(scope, depth),
            lambda: f"({less()} {self.pick('+', '−', '·')} {less()})",
            lambda: f"({less()} / (1 + ({less()})^2))",
            lambda: f"exp(−abs({less()}))",
            lambda: f"{self.pick('sqrt', 'log', 'log2')}(1 + ({less()})^2)",
            lambda: f"{self.pick('sin', 'cos', 'tanh')}({self.exact(scope, depth - 1)})",
            lambda: f"(1 + abs({less()}))^{self.pick('0.7', '−1', 'g')}",
            *[lambda: self.reduction("sum", "real", scope, depth)] * 2,
            lambda: f"tanh({self.reduction('prod', 'exact', scope, 1)})",
            lambda: f"{self.pick('uniform', 'normal')}(t, {self.int(scope, 1)})",
            lambda: self.choice("real", scope, depth),
            *[lambda: self.kernel_sum(scope, depth)] * 2,
            *[lambda: self.solver(scope)] * 4,
            lambda: self.mean(scope, depth),
            lambda: f"({self.int(scope, depth - 1)} · {2**62} · {self.int(scope, 0)} / 2^62)",
            *[lambda: self.write_masked_term(scope, depth)] * 2,
        )

    def int(self, scope, depth):
        def less():
            return self.int(scope, depth - 1)

        if depth <= 0:
            plain = [*scope.indices, *scope.indices, "1", "n", "t"]
            return self.either(lambda: self.pick(*plain), lambda: self.read("int", scope, depth))
        return self.either(
            lambda: self.int(scope, 0),
            *[lambda: f"({less()} {self.pick('+', '−', '·')} {less()})"] * 2,
            lambda: f"{self.pick('div', 'mod')}({less()}, {self.pick('2', '3', '−3')})",
            lambda: f"{self.pick('min', 'max')}({less()}, {less()})",
            lambda: f"{self.pick('floor', 'ceil', 'round')}({self.exact(scope, depth - 1)})",
            lambda: self.reduction("sum", "int", scope, depth),
            lambda: f"{self.pick('argsort(w)', 'argsort(v)', 'smallest(v, min(n, 1))')}[0]",
            lambda: self.reduction(self.pick("argmin", "argmax"), "exact", scope, depth),
            lambda: self.choice("int", scope, depth),
            lambda: f"mod(wrappingMul({less()}, {2**62 + 1}), 5)",
            lambda: f"mod({less()} · {2**60 + 1}, 5)",  # an overflow error from 8 on
        )

    def bool(self, scope, depth):
        def compared(kind):
            left, right = (self.scalar(kind, scope, depth - 1) for _ in range(2))
            return f"({left} {self.pick('<', '≤', '>', '≥', '=', '≠')} {right})"

        def less():
            return self.bool(scope, depth - 1)

        simple = [lambda: compared("int"), lambda: compared("exact")]
        if depth <= 0:
            return self.read("bool", scope, depth) or self.either(*simple)
        return self.either(
            *simple * 2,
            lambda: f"({less()} {self.pick('and', 'or')} {less()})",
            lambda: f"(not {less()})",
            lambda: f"(wrappingAdd({self.int(scope, 0)}, {2**63 - 2}) > {self.int(scope, 0)})",
        )


def program(random, name="f"):
    """The source of one doorway, and of what it calls."""
    return Writer(random, name).program()


# Sizes n, m, p and k: none, one, the specialised widths, lengths that fill neither a vector nor a
# block, and enough columns for distances to go through a product.
SHAPES = [(3, 2, 2, 2), (1, 1, 1, 1), (0, 2, 3, 1), (9, 5, 3, 3), (4, 0, 0, 0), (3, 4, 17, 2)]


def arguments(seed, shape):
    random = np.random.default_rng(seed)
    sizes = dict(zip("nmpk", shape, strict=True))
    values = []
    for kind, axes in list(PARAMETERS.values())[:-1]:
        size = [sizes[axis] for axis in axes]
        whole = random.integers(0, max(sizes["n"], 1), size)
        values.append(whole if kind == "int" else random.integers(-6, 7, size) / 4)
    return [*values[:-1], float(values[-1]), int(random.integers(0, 4))]
