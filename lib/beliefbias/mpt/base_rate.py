"""Klauer, Musch and Naumer's yes/no tree, for three groups told different base rates."""

from beliefbias.mpt.parser import parse_tree

_GROUP_TEMPLATE = """
{group}_valid_{belief}    yes  r_v{b}
{group}_valid_{belief}    yes  (1-r_v{b})*g_{b}_{group}
{group}_valid_{belief}    no   (1-r_v{b})*(1-g_{b}_{group})
{group}_invalid_{belief}  yes  (1-r_i{b})*g_{b}_{group}
{group}_invalid_{belief}  no   (1-r_i{b})*(1-g_{b}_{group})
{group}_invalid_{belief}  no   r_i{b}
"""
TREE = parse_tree(
    "".join(
        _GROUP_TEMPLATE.format(group=group, belief=belief, b=belief[0])
        for group in ("low", "medium", "high")
        for belief in ("believable", "unbelievable")
    )
)
