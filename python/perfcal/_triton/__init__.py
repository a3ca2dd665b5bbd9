"""What `@perfcal.autotune` does at a shape that it has not seen. It imports PyTorch and Triton."""
