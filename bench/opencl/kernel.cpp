#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <thread>

#include "bench/opencl/device.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "core/compiler_options.h"
#include "core/text.h"
#include "host/descriptor.h"
#include "host/fingerprint.h"
#include "host/includes.h"

namespace perfcal::opencl {
namespace {

/// Regions as buffers of their own, which is how a kernel can start in the middle of an allocation.
class SubBuffers {
public:
    explicit SubBuffers(std::span<const Region> regions) {
        for (const auto& region : regions) {
            cl::Buffer& buffer = buffers_.emplace_back();
            if (region.memory == nullptr) continue;
            const cl_buffer_region extent{region.offset, region.bytes};
            cl_int status = CL_SUCCESS;
            buffer = buffer_of(region).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &extent, &status);
            check(status, "clCreateSubBuffer");
        }
    }

    std::vector<void*> handles() const {
        std::vector<void*> result;
        for (const auto& buffer : buffers_) result.push_back(buffer.get());
        return result;
    }

private:
    std::vector<cl::Buffer> buffers_;
};

cl::NDRange range(const std::vector<size_t>& extents) {
    if (extents.size() == 1) return {extents[0]};
    if (extents.size() == 2) return {extents[0], extents[1]};
    return {extents.at(0), extents.at(1), extents.at(2)};
}

/// Names for folders that drivers cannot mishandle, as they do spaces and quotes in paths. They are
/// descriptors, with the same numbers in every process, or the drivers' caches would miss.
class FolderAliases {
public:
    std::string alias_of(const std::filesystem::path& folder) {
        const Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY));
        const int number = descriptors_.emplace_back(fcntl(opened.get(), F_DUPFD, 200)).get();
        return folders_.emplace(fmt::format("/proc/self/fd/{}", number), folder).first->first;
    }

    std::string include(const std::filesystem::path& file) {
        return fmt::format("#include \"{}/{}\"\n", alias_of(file.parent_path()), file.filename().string());
    }

    std::string with_real_names(std::string text) const {
        for (const auto& [alias, folder] : folders_) text = replace_all(text, alias, folder);
        return text;
    }

private:
    std::list<Descriptor> descriptors_;
    std::map<std::string, std::string> folders_;
};

/// Drivers split their options at spaces, each has its own idea of quotes, and few force an include. A
/// definition with either, and such an include, go into the source.
std::pair<std::string, std::string> preamble_and_options(const Function& function, FolderAliases& aliases) {
    std::string definitions;
    std::string includes;
    std::vector<std::string> others;
    for (const auto& option : function.options) {
        const size_t equals = option.find('=');
        const auto named = path_option(option);
        if (named && named->kind == PathOption::Kind::include_folder) {
            others.push_back("-I" + aliases.alias_of(named->path));
        } else if (named && named->kind == PathOption::Kind::forced_include) {
            includes += aliases.include(named->path);
        } else if (option.starts_with("-D") && equals != std::string::npos &&
                   option.find_first_of(" \t\"'\\") != std::string::npos &&
                   is_identifier(option.substr(2, equals - 2))) {
            definitions +=
                fmt::format("#define {} {}\n\n", option.substr(2, equals - 2), option.substr(equals + 1));
        } else {
            others.push_back(option);
        }
    }
    return {definitions + includes, join(others, " ")};
}

cl::Kernel compile(const Context& context, const Function& function) {
    // The source is included, not passed as text, so that its own includes are found and the log names it.
    FolderAliases aliases;
    const std::string source = aliases.include(function.path);
    const auto [preamble, options] = preamble_and_options(function, aliases);
    // NVIDIA's cache does not notice when an included file changes; the hash makes it.
    const cl::Program program(
        context.handle, fmt::format("{}{}// {}\n", preamble, source,
                                    hash_files(with_possible_includes(function.path, function.options))));
    if (const cl_int status = program.build({context.device}, options.c_str()); status != CL_SUCCESS) {
        const std::string log =
            aliases.with_real_names(trim(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device)));
        throw Fault(
            Outcome::compile_error,
            log.empty() ? fmt::format("clBuildProgram failed with error {}", status) : first_error(log), log);
    }
    cl_int status = CL_SUCCESS;
    cl::Kernel kernel(program, function.entry.c_str(), &status);
    if (status != CL_SUCCESS) {
        throw Fault(Outcome::compile_error,
                    fmt::format("{} has no kernel '{}'", function.path, function.entry));
    }
    return kernel;
}

/// PoCL generates a CPU's code at the launch, which can take many seconds, and only then marks the command as
/// running. Other drivers may never mark one so.
bool compiles_until_running(const cl::Device& device) {
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    return is_cpu(device) && platform.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language";
}

class SourceKernel final : public Kernel {
public:
    SourceKernel(Context& context, const Function& function)
        : context_(context), kernel_(compile(context, function)) {}

    Launch bind(const Call& call, std::span<const Region> buffers) override {
        require_parameter_count(kernel_.getInfo<CL_KERNEL_NUM_ARGS>(), call);
        const SubBuffers parts(buffers);
        const auto arguments = raw_arguments(call, parts.handles());
        for (cl_uint i = 0; i < arguments.size(); ++i) {
            const cl_int status = kernel_.setArg(i, arguments[i].size, arguments[i].bytes.data());
            if (status == CL_INVALID_ARG_SIZE) {
                throw Fault(
                    Outcome::launch_error,
                    fmt::format("the manifest gives {} bytes for '{}', and the kernel takes another width",
                                arguments[i].size, call.arguments[i].name));
            }
            check(status, "clSetKernelArg");
        }
        std::vector<size_t> items = call.groups;
        for (size_t i = 0; i < items.size(); ++i) items[i] *= call.group_size.at(i);
        const auto enqueue = [this, parts, global = range(items),
                              local = range(call.group_size)](cl::Event* event) {
            check(context_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, global, local, nullptr, event),
                  "clEnqueueNDRangeKernel");
        };
        Launch launch{[this, enqueue] { enqueue(context_.next_event()); }};
        if (!compiles_until_running(context_.device)) return launch;
        launch.watched_run = [this, enqueue](const std::function<void()>& once_queued) {
            cl::Event event;
            enqueue(&event);
            check(context_.queue.flush(), "clFlush");
            once_queued();
            while (event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING) {
                std::this_thread::sleep_for(std::chrono::microseconds(100));
            }
        };
        return launch;
    }

    Properties details() const override {
        return {
            {"shared_bytes",
             std::to_string(kernel_.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(context_.device))},
            {"private_bytes",
             std::to_string(kernel_.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(context_.device))},
        };
    }

private:
    Context& context_;
    cl::Kernel kernel_;
};

class LibraryKernel final : public Kernel {
public:
    LibraryKernel(Context& context, const Function& function)
        : context_(context), function_(load_function(function)) {}

    Launch bind(const Call& call, std::span<const Region> buffers) override {
        const SubBuffers parts(buffers);
        std::vector<void*> handles = parts.handles();
        handles.push_back(context_.queue.get());
        return {[this, parts, bound = std::make_shared<HostCall>(function_, call, handles)] {
            context_.mark();
            (*bound)();
            context_.mark();
        }};
    }

private:
    Context& context_;
    void* function_;
};

}  // namespace

void compile_ahead(int ordinal, const Properties& /*hardware*/, const Function& function) {
    static const Context context(device_at(ordinal));  // a worker serves one device
    compile(context, function);
}

std::unique_ptr<Kernel> build_kernel(Context& context, const Function& function, const Call& call) {
    if (std::ranges::count(call.arguments, ElementType::f64, &Argument::type) != 0 &&
        context.device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() == 0) {
        throw Fault(Outcome::unsupported, "the device has no double precision");
    }
    if (function.is_library) return std::make_unique<LibraryKernel>(context, function);
    return std::make_unique<SourceKernel>(context, function);
}

}  // namespace perfcal::opencl
