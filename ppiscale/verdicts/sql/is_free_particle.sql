-- Whether a row of `entries` was observed outside any crystal, so that none of its contacts is packing.
coalesce(space_group IS NULL AND regexp_matches(method, '(?i)microscopy|nmr|scattering|fiber'), false)
