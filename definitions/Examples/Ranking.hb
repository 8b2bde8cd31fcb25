## PageRank (Brin and Page, 1998).

## The ranks after `turns` turns, where `links[i, j]` weighs the link from page i to page j. A page
## with no links shares its rank among all. A sparse matrix stays sparse.
fn pageRank(links: n×n, turns: int, damping = 0.85) ↦ surf(turns, even, links, damping)
  where even[i < n] ≔ 1 / n

private def surf(0, rank, links, damping) ≔ rank
private def surf(t, rank, links, damping) ≔ surf(t − 1, next, links, damping)
  where out[i] ≔ sum[j](links[i, j]),
        share ≔ if out > 0 then rank / out else 0,
        passed[j] ≔ damping · sum[i](share[i] · links[i, j]),
        next ≔ passed + (1 − sum(passed)) / rows(rank)
