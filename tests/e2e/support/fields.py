"""Holds the names that `refs` gives to references against what reflection saw."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field


def as_written(compiled):
    """`<Range>k__BackingField/start` is `Range.start`."""
    parts = [part.replace("<>4__this", "this") for part in compiled.split("/")]
    return ".".join(re.sub(r"^<(.+)>(k__BackingField|P|5__\d+|i__Field)$", r"\1", p) for p in parts)


@dataclass
class Census:
    right: set = field(default_factory=set)  # Distinct (type, field).
    unnamed: set = field(default_factory=set)  # Those that a path takes without naming them.
    wrong: set = field(default_factory=set)

    @property
    def share_named(self):
        return len(self.right) / len(self.right | self.unnamed)


def take_census(refs, listing):
    """`refs` has every path of the heap. Only types that reflection saw in full are judged."""
    seen, truth = Counter(), defaultdict(set)
    for line in listing.splitlines():
        holder, *rest = line.split("\t")
        seen[holder] += 1
        for name, target in zip(rest[::2], rest[1::2], strict=True):
            truth[holder, target].add(as_written(name))
    in_heap = Counter()
    for row in refs["types"]:
        in_heap[row["name"]] += row["count"]

    census = Census()
    for path in refs["paths"]:
        for holder, name, target in zip(
            path["chain"], path["fields"], path["chain"][1:], strict=False
        ):
            names = truth.get((holder, target), {""})
            if seen[holder] != in_heap[holder] or names == {""}:
                continue
            candidates = set(name.split("|")) if name else {"…"}
            if not candidates & names and "…" not in candidates:
                census.wrong.add((holder, name, target))
            elif name in names:
                census.right.add((holder, name))
            else:
                census.unnamed |= {
                    (holder, true) for true in names if true in candidates or "…" in candidates
                }
    return census
