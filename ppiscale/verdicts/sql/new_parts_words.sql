-- The list `new_parts` in words, or NULL if it is empty.
if(len(new_parts) > 0, array_to_string(new_parts[:${LONGEST_LIST}], '; '), NULL)
|| if(len(new_parts) > ${LONGEST_LIST}, '; and ' || (len(new_parts) - ${LONGEST_LIST}) || ' more', '')
