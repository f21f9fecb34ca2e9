"""Sources, the archive's layouts, listing, reading and downloads. It knows no science."""
