from pathlib import Path

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Perfcal(CMakePackage):
    """Calibrated costs of tasks on CPUs and GPUs, for schedulers."""

    # The last commit of the checkout that this file is in.
    git = Path(__file__).resolve().parents[6].as_uri()
    version("main", branch="main")

    variant("cuda", default=False, description="The CUDA back end")
    variant("opencl", default=True, description="The OpenCL back end")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("boost@1.74: +math", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("eigen@3.4", type="build")
    depends_on("nlohmann-json@3.11:", type="build")
    depends_on("elfutils")
    depends_on("fmt@9: +pic")
    depends_on("hwloc@2.5:")
    depends_on("libffi")
    depends_on("openblas")
    depends_on("sqlite@3.37:")
    depends_on("tomlplusplus@3.3:")
    depends_on("xxhash")
    depends_on("zlib-api")
    depends_on("cuda@12:13", when="+cuda")
    depends_on("ocl-icd", when="+opencl")
    depends_on("opencl-clhpp", type="build", when="+opencl")

    conflicts("%gcc@:11")

    def cmake_args(self) -> list[str]:
        return [
            self.define("CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit", self.spec.satisfies("~cuda")),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_OpenCL", self.spec.satisfies("~opencl")),
        ]
