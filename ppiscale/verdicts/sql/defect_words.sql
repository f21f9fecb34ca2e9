-- A defect, as the end of a sentence.
CASE defect
    WHEN 'clash' THEN 'its chains run through each other at interface ' || clashing_interface_id
    WHEN 'disconnected' THEN 'its ' || subunits || ' subunits form ' || pieces || ' groups that do not touch'
    WHEN 'incomplete' THEN 'its operators leave a gap in its ring or shell'
END
