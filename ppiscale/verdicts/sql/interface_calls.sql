SELECT
    entry_id, interface_id, p_biological, p_permanent, no_call_reason,
    p_biological >= threshold('biological') AS biological,
    sum_b <= threshold('sum_b') AS by_sum_b,
    avg_sum_b <= threshold('avg_sum_b') AS by_avg_sum_b,
    avg_no_b >= threshold('avg_no_b') AS by_avg_no_b,
    avg_sum_b_no_b <= threshold('avg_sum_b_no_b') AS by_avg_sum_b_no_b,
    area >= threshold('area') AS by_area,
    avg_area >= threshold('avg_area') AS by_avg_area
FROM interfaces
JOIN interface_scores USING (entry_id, interface_id)
LEFT JOIN interface_permanence USING (entry_id, interface_id)
