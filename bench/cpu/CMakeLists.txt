perfcal_worker(cpu evict.cpp main.cpp)
