perfcal_worker(cpu main.cpp thread_pools.cpp)
perfcal_python_worker(cpu)
