#: lambda(1, 2, 3, 4, 5, 6, 7, 8) → 87654321.0
fn lambda(lambda_, class, params, double, np, len, range, Math) ↦
  lambda_ + 10·class + 100·params + 1e3·double + 1e4·np + 1e5·len + 1e6·range + 1e7·Math

#: lambda_([1, 2], 3, **{"lambda": 5}) → [8.0, 11.0]
fn lambda_(self: len, lambda_, lambda)[for] ↦ rt + lambda
  where rt ≔ self[for] · lambda_

#: greek([1], [2]) → [-1.0]
fn greek(ϕ: n, φ: n) ↦ ϕ − φ

#: aB() → 1
#: a_b() → 2
#: AB() → 3
#: names() → 4
#: toString() → 5
fn aB() ↦ 1
fn a_b() ↦ 2
fn AB() ↦ 3
fn names() ↦ 4
fn toString() ↦ 5

#: ownWords([1], 2, 3, 4, 5, 6) → [21.0]
fn ownWords(args: Console, results, watch, progress, cancel, Hb) ↦
  args + results + watch + progress + cancel + Hb

record System(class: n, count, None: int)

#: string(([1], 2, 3)) → ([3.0], 2.0, 3)
fn string(object: System) ↦ System(object.class + object.count, object.count, object.None)
