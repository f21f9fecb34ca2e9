-- How a reason names an interface.
SELECT entry_id, interface_id,
    format('interface {} ({}-{}, {:.0f} Å², {:.0f}% likely to be real)',
        interface_id, chain1, chain2, area, 100 * p_biological) AS words
FROM interfaces
JOIN (SELECT entry_id, type_id AS interface_id, p_biological FROM type_scores) USING (entry_id, interface_id)
