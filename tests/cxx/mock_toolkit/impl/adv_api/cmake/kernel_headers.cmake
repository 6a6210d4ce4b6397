file(CREATE_LINK ../matmul
     ${BASE}/asc/include/adv_api/older/matmul SYMBOLIC)
