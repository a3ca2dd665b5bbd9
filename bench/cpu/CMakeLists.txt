perfcal_worker(cpu main.cpp thread_pools.cpp)
