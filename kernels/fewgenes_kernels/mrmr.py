"""Minimum redundancy, maximum relevance, among the genes that have a cut."""

from .mdl import Cuts, Tables
from .redundancy import Bins, best_member, joint_entropy
from .team import Array, Work, each, leader, pick, problems, slot, sync


def least_redundant_genes(
    work: Work, out: Array, bins: Bins, cuts: Cuts, explained: Array, sizes: Array, tables: Tables, rows: Array,
    picks: Array,
) -> None:  # fmt: skip
    """Take the gene whose information about the class most exceeds its mean information about those taken.

    Leaves the rest of out[split] as it was. Scratch: rows[5, member], picks[member].
    """
    mine, left = rows[slot(work)], picks[slot(work)]
    taken, score, relevance, entropy, shared = mine[0], mine[1], mine[2], mine[3], mine[4]
    for s in problems(work):
        genes, sets, starts, members = bins.genes[s], bins.sets[s], bins.starts[s], bins.count[s]
        sync()
        for q in each(0, members):
            taken[q], shared[q], entropy[q] = 0.0, 0.0, cuts.entropy[s, genes[q]]
            score[q] = relevance[q] = cuts.information[s, genes[q]]
        for step in range(min(members, out.shape[1])):
            count = pick(left, taken, members, 0.0)
            head, share = best_member(left, count, score, explained[s], genes), 1 / (step + 1)
            if leader():
                out[s, step], taken[head] = genes[head], 1.0
            for place in each(0, count):
                q = left[place]
                shared[q] += entropy[head] + entropy[q] - joint_entropy(sets, starts, head, q, sizes[s], tables)
                score[q] = relevance[q] - shared[q] * share
