-- What speaks against an assembly and for a candidate, as the end of a sentence.
coalesce('one of its operators is near the crystal''s ' || off_lattice_operator || ', but is not that operator, and ', '')
|| coalesce(
    ${defect_words.sql},
    'it rests on ' || lost || ' and leaves out ' || gained,
    'it depends on ' || lost,
    'it leaves out ' || gained,
    if(nucleic_packing_id IS NOT NULL, 'only crystal packing of its nucleic acid joins its subunits', NULL),
    if(len(omitted_nucleic_ids) > 0, 'it leaves out chains that its nucleic acid binds', NULL),
    'it holds only a part of what ' || continued || ' builds',
    'its chains are grouped otherwise than in the lattice'
)
