#include "host/cgroups.h"

#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

using Cgroups = Sandbox;

TEST_F(Cgroups, AQuotaOnTheJobIsSeenFromItsStep) {
    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    write("sys/fs/cgroup/job/cpu.max", "50000 100000\n");
    write("sys/fs/cgroup/job/cpu.stat", "usage_usec 10\nnr_throttled 1\nthrottled_usec 700\n");
    CpuQuota quota(folder);
    write("sys/fs/cgroup/job/cpu.stat", "usage_usec 90\nnr_throttled 1\nthrottled_usec 700\n");
    EXPECT_FALSE(quota.was_exceeded());
    write("sys/fs/cgroup/job/cpu.stat", "usage_usec 95\nnr_throttled 1\nthrottled_usec 900\n");
    EXPECT_TRUE(quota.was_exceeded());
    EXPECT_FALSE(quota.was_exceeded());
}

TEST_F(Cgroups, WhatTheJobHasAllocatedIsNotLeft) {
    write("proc/self/cgroup", "0::/job\n");
    write("sys/fs/cgroup/job/memory.max", "4096\n");
    write("sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 2000\nanon_thp 500\n");
    EXPECT_EQ(cgroup_memory_left(folder), 3096);
}

TEST_F(Cgroups, TheFirstVersionIsReadToo) {
    write("proc/self/cgroup", "5:memory:/job\n4:cpu,cpuacct:/job\n3:cpuset:/other\n");
    write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4096\n");
    write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000\n");
    CpuQuota quota(folder);
    write("sys/fs/cgroup/cpu/job/cpu.stat", "throttled_time 5\n");
    EXPECT_TRUE(quota.was_exceeded());
    EXPECT_EQ(cgroup_memory_left(folder), 4096);
}

}  // namespace
}  // namespace perfcal::test
