/* The built-in functions that matmul.cl needs, for a clang that has no library of them. */
#ifdef __NVPTX__
#define get_local_id(axis) __nvvm_read_ptx_sreg_tid_x()
#define get_group_id(axis) __nvvm_read_ptx_sreg_ctaid_x()
#define barrier(fence) __syncthreads()
#else
#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()
#define get_group_id(axis) __builtin_amdgcn_workgroup_id_x()
#define barrier(fence)                                                                             \
    (__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"), __builtin_amdgcn_s_barrier())
#endif
#define min(a, b) __builtin_elementwise_min(a, b)
#define vstore2(vector, offset, to) __builtin_memcpy(to, &vector, sizeof vector)
#define vstore4 vstore2
