-- The likeliest fault of an assembly, however unlikely.
CASE
    WHEN abstention IS NOT NULL THEN NULL
    WHEN clashing_interface_id IS NOT NULL THEN 'clash'
    WHEN pieces > 1 THEN 'disconnected'
    WHEN p_holds <= 0.5 AND p_omits >= 0.5 THEN 'other_interface'
    WHEN 1 - p_holds > p_omits THEN 'crystal_contact'
    WHEN p_omits > 0 THEN 'missed_interface'
END
