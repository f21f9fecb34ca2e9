-- Whether nothing shows that a row of `entries` comes from an experiment. A docked pose looks as good as
-- a real complex, because it was built to.
coalesce(
    regexp_matches(method, '(?i)theoretical|predict|in silico|docking') OR starts_with(no_b_reason, 'a predicted model')
    OR (method IS NULL AND space_group IS NULL AND no_b_reason IS NOT NULL),
    false
)
