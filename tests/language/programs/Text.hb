## A "quoted" {brace} """ and */ and </summary> & \N{x} {{ 1 + 1 }} \

## """ */ </summary> <b> \u000a {{ name }} \
fn quoted(x: n) ↦ x
  require n > 1 else "\"\"\" */ </summary> {{n}} \\ %s {n} $x '"
  require x[0] > 0 else "\"); é {x[0]}"

#: quoted([1]) refuses quoted: """ */ </summary> {n} \ %s 1 $x '
#: quoted([-1.5, 2]) refuses quoted: "); é -1.5
#: quoted([1, 2]) → [1.0, 2.0]
