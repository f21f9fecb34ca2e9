SELECT entry_id, interface_id, 1 / (1 + exp(-${permanent})) AS p_permanent
FROM permanence_features
