# Seed 0 gives the published SplitMix64 stream, which starts E220A8397B1DCDAF, 6E789E6AA1B965F4.
#: bits(0, 2) → [0xE220A8397B1DCDAF >> 11, 0x6E789E6AA1B965F4 >> 11]
fn bits(seed, n)[i < n] ↦ floor(uniform(seed, i) · 2^53)

#: single(0, 1) → 0x6E789E6AA1B965F4 >> 11
fn single(seed, position) ↦ floor(uniform(seed, position) · 2^53)

# The mean, variance and fourth moment of a normal draw are 0, 1 and 3.
#: moments(7, 4000) → (0, 5, 3)
fn moments(seed, n) ↦ (round(5 · sum(z) / n), round(5 · sum(z^2) / n), round(sum(z^4) / n))
  where z[i < n] ≔ normal(seed, i)
