-- What the other crystal forms show, in one sentence.
'Interface type ' || if(about_omitted, omitted_type_id || ', which it leaves out,', held_type_id || ', which it needs,')
    || ' is in ' || n_showing || ' of ' || n_forms || if(n_forms = 1, ' other crystal form', ' other crystal forms')
    || if(n_showing = 0, '.', ', and annotated in ' || n_annotating || '.')
