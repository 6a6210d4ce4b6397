"""Element types, pointers, regions, buffers and GM. Nothing here knows a core or an instruction."""
