"""A binary heap for kernels: (key, item) pairs in two arrays, with the greatest pair first."""

from hb_runtime.native import Ints, Reals, helper


@helper
def precedes(key: float, item: int, other_key: float, other_item: int) -> bool:
    return (key < other_key) | (key == other_key) & (item < other_item)


@helper
def push(keys: Reals, items: Ints, size: int, key: float, item: int) -> None:
    """Add a pair to a heap that holds `size` of them."""
    at = size
    while at > 0:
        parent = (at - 1) >> 1
        if not precedes(keys[parent], items[parent], key, item):
            break
        keys[at], items[at] = keys[parent], items[parent]
        at = parent
    keys[at], items[at] = key, item


@helper
def replace_first(keys: Reals, items: Ints, size: int, key: float, item: int) -> None:
    """Drop the greatest of `size` pairs, and add this one."""
    at, child = 0, 1
    while child < size:
        if child + 1 < size:
            child += precedes(keys[child], items[child], keys[child + 1], items[child + 1])
        if not precedes(key, item, keys[child], items[child]):
            break
        keys[at], items[at] = keys[child], items[child]
        at, child = child, 2 * child + 1
    keys[at], items[at] = key, item


@helper
def pop(keys: Reals, items: Ints, size: int) -> tuple[float, int]:
    """Remove the greatest of `size` pairs, and return it."""
    greatest = keys[0], items[0]
    replace_first(keys, items, size - 1, keys[size - 1], items[size - 1])
    return greatest
