perfcal_worker(cpu evict.cpp main.cpp thread_pools.cpp)
