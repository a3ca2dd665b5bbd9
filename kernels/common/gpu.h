// Lets one .cu file serve CUDA and OpenCL, for kernels that would be the same in both.
#ifdef __OPENCL_VERSION__
#define KERNEL(threads) __kernel void
#define GLOBAL __global
#define SHARED __local
#define SHARED_POINTER __local
#define RESTRICT restrict
#define THREAD ((int)get_local_id(0))
#define THREAD_Y ((int)get_local_id(1))
#define GROUP_X ((int)get_group_id(0))
#define GROUP_Y ((int)get_group_id(1))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#else
#define KERNEL(threads) __global__ void __launch_bounds__(threads)
#define GLOBAL
#define SHARED __shared__
#define SHARED_POINTER
#define RESTRICT __restrict__
#define THREAD ((int)threadIdx.x)
#define THREAD_Y ((int)threadIdx.y)
#define GROUP_X ((int)blockIdx.x)
#define GROUP_Y ((int)blockIdx.y)
#define BARRIER() __syncthreads()
#define ATOMIC_ADD atomicAdd
#endif
#define UNROLLED _Pragma("unroll")
