-- Whether the chains of a row of `interfaces` run through each other.
(n_clashes >= ${CLASHING_PAIRS} AND n_clashes > ${CLASHING_SHARE} * n_buried_atoms)
