#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <thread>

#include "bench/opencl/compiler.h"
#include "bench/opencl/device.h"
#include "bench/opencl/images.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "core/text.h"

namespace perfcal::opencl {
namespace {

using Kind = DeclaredType::Kind;

/// A call's regions as buffers of their own, which is how a kernel can start in the middle of an allocation;
/// and the images and samplers that go with them.
class BoundBuffers {
public:
    BoundBuffers(const Context& context, const Call& call, std::span<const Region> regions)
        : context_(context), call_(call), regions_(regions.begin(), regions.end()) {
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

    /// A sampler is no argument: it is that of the texture before it, or else of the first.
    void set_arguments(cl::Kernel& kernel, const DeclaredTypes& parameters, const EntryCall& launch) {
        const std::vector<Passed> passed = passed_by(launch, call_, true);
        DeclaredTypes named = parameters;
        std::erase_if(named, [](const DeclaredType& each) { return each.kind == Kind::sampler; });
        for (size_t i = 0; i < std::min(named.size(), passed.size()); ++i) {
            if (named[i].spelling.empty()) named[i] = type_that_fits(*passed[i].argument);
        }
        require_fit(launch.entry, named, passed);
        const auto has_texture = [](const Passed& each) { return each.argument->texture.has_value(); };
        auto sampled = std::ranges::find_if(passed, has_texture);
        auto next = passed.begin();
        for (cl_uint i = 0; i < parameters.size(); ++i) {
            if (parameters[i].kind == Kind::sampler) {
                if (sampled == passed.end())
                    throw Misfit(fmt::format("{} takes a sampler; give its image a 'texture'", launch.entry));
                check(kernel.setArg(i, samplers_.emplace_back(
                                           sampler_for(context_, sampled->argument->texture.value().format))),
                      "clSetKernelArg");
                continue;
            }
            const DeclaredType& parameter = named[next - passed.begin()];
            if (has_texture(*next)) sampled = next;
            const cl_int status = set_argument(kernel, i, parameter, *next);
            if (status == CL_INVALID_ARG_SIZE) fail_for_size(launch.entry, i, parameter, 0, *next->argument);
            check(status,
                  fmt::format("clSetKernelArg, for '{}' of {}", next->argument->name, launch.entry).c_str());
            ++next;
        }
    }

    std::map<size_t, Image> images;

private:
    static DeclaredType type_that_fits(const Argument& argument) {
        if (argument.texture)
            return declared_type(fmt::format("image{}d_t", argument.texture->extents.size()));
        return {argument.access == Access::local ? Kind::local_pointer
                : argument.is_buffer()           ? Kind::pointer
                                                 : Kind::unknown,
                "of a type that the driver does not report"};
    }

    cl_int set_argument(cl::Kernel& kernel, cl_uint index, const DeclaredType& parameter,
                        const Passed& passed) {
        const Argument& argument = *passed.argument;
        if (argument.access == Access::local) return kernel.setArg(index, argument.bytes(), nullptr);
        if (!argument.is_buffer()) return kernel.setArg(index, passed.value.size(), passed.value.data());
        if (parameter.kind != Kind::image) return kernel.setArg(index, buffers_[passed.place]);
        return kernel.setArg(index, images
                                        .try_emplace(passed.place, context_, argument, regions_[passed.place],
                                                     base_name_of(parameter.spelling))
                                        .first->second.handle());
    }

    const Context& context_;
    const Call& call_;
    std::vector<Region> regions_;
    std::vector<cl::Buffer> buffers_;
    std::list<cl::Sampler> samplers_;
};

cl::NDRange range(const std::vector<size_t>& extents) {
    if (extents.size() == 1) return {extents[0]};
    if (extents.size() == 2) return {extents[0], extents[1]};
    return {extents.at(0), extents.at(1), extents.at(2)};
}

/// Throws if the group is larger than the device says that it can be.
void require_room(const EntryCall& call, const cl::Device& device, size_t most_items) {
    const std::vector<size_t> longest = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    const size_t items = call.threads_in_a_group();
    for (size_t i = 0; i < call.group_size.size(); ++i) {
        if (call.group_size[i] > longest.at(i)) most_items = std::min(most_items, longest[i]);
    }
    if (items > most_items)
        throw TooLarge(fmt::format("{} has {} work-items in a group, and the device allows it {}", call.entry,
                                   items, most_items),
                       most_items);
}

/// PoCL generates a CPU's code at the launch, which can take many seconds, and only then marks the command as
/// running. Other drivers may never mark one so.
bool compiles_until_running(const cl::Device& device) {
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    return is_cpu(device) && platform.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language";
}

class SourceKernel final : public Kernel {
public:
    SourceKernel(Context& context, const Program& program)
        : context_(context), built_(compile(context, program)) {
        // A typedef costs a compilation, so in a search only the first configuration's are looked into.
        // Options may give them other meanings, so in the rest they count as unknown.
        static std::map<std::vector<std::string>, Typedefs> of_sources;
        Typedefs& typedefs = of_sources[program.sources];
        for (auto& [name, meaning] : typedefs) meaning.clear();
        for (const auto& entry : program.entries) {
            cl_int status = CL_SUCCESS;
            const cl::Kernel kernel(built_, entry.c_str(), &status);
            if (status != CL_SUCCESS)
                throw Fault(Outcome::compile_error,
                            fmt::format("{} has no kernel '{}'", join(program.sources, ", "), entry));
            parameters_[entry] = parameters_of(kernel, context, program, typedefs);
            shared_bytes_ =
                std::max(shared_bytes_, kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(context.device));
            private_bytes_ =
                std::max(private_bytes_, kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(context.device));
        }
    }

    Binding bind(const Call& call, std::span<const Region> buffers) override {
        const auto bound = std::make_shared<BoundBuffers>(context_, call, buffers);
        const auto for_images = [bound](void (Image::*copy)() const) {
            return [bound, copy] {
                for (const auto& [place, image] : bound->images) (image.*copy)();
            };
        };
        return {[this, bound](const EntryCall& launch) { return launch_of(launch, bound); },
                for_images(&Image::copy_in), for_images(&Image::copy_out)};
    }

    /// The most that any of its kernels uses.
    Properties details() const override {
        return {{"shared_bytes", std::to_string(shared_bytes_)},
                {"private_bytes", std::to_string(private_bytes_)}};
    }

private:
    /// Each launch has a kernel object of its own, so that no argument is set while it is timed.
    Launch launch_of(const EntryCall& call, const std::shared_ptr<BoundBuffers>& bound) {
        cl::Kernel kernel(built_, call.entry.c_str());
        bound->set_arguments(kernel, parameters_.at(call.entry), call);
        const size_t most_items = context_.device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
        require_room(call, context_.device, most_items);
        const cl_ulong needed = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(context_.device);
        if (const cl_ulong room = context_.device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(); needed > room)
            throw TooLarge(fmt::format("{} needs {} bytes of local memory, and the device has {}", call.entry,
                                       needed, room),
                           most_items);
        std::vector<size_t> items = call.groups;
        for (size_t i = 0; i < items.size(); ++i) items[i] *= call.group_size.at(i);
        const auto enqueue = [this, bound, kernel, call, has_run = std::make_shared<bool>(),
                              global = range(items), local = range(call.group_size)](cl::Event* event) {
            const cl_int status =
                context_.queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local, nullptr, event);
            // A kernel's own limit only explains a refusal of its first launch, since NVIDIA gives 256 and
            // runs more.
            if (!std::exchange(*has_run, true) &&
                (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_OUT_OF_RESOURCES))
                require_room(call, context_.device,
                             kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(context_.device));
            check(status, "clEnqueueNDRangeKernel");
        };
        Launch launch{[this, enqueue] { enqueue(context_.next_event()); }};
        if (!compiles_at_launch_) return launch;
        launch.watched_run = [this, enqueue](const Announce& announce) {
            cl::Event event;
            enqueue(&event);
            check(context_.queue.flush(), "clFlush");
            announce(Phase::compile);
            while (event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING)
                std::this_thread::sleep_for(std::chrono::microseconds(100));
            announce(Phase::execute);
        };
        return launch;
    }

    Context& context_;
    cl::Program built_;
    bool compiles_at_launch_ = compiles_until_running(context_.device);
    std::map<std::string, DeclaredTypes> parameters_;
    cl_ulong shared_bytes_ = 0;
    cl_ulong private_bytes_ = 0;
};

class HostKernel final : public Kernel {
public:
    HostKernel(Context& context, Program program) : context_(context), program_(std::move(program)) {
        for (const auto& entry : program_.entries) load_entry(program_, entry);
    }

    Binding bind(const Call& call, std::span<const Region> buffers) override {
        return {[this, &call,
                 bound = std::make_shared<BoundBuffers>(context_, call, buffers)](const EntryCall& launch) {
            const HostCall::Extra queue{{context_.queue.get()}};
            const auto function = std::make_shared<HostCall>(load_entry(program_, launch.entry), launch, call,
                                                             bound->handles(), queue);
            return Launch{[this, bound, function] {
                context_.mark();
                (*function)();
                context_.mark();
            }};
        }};
    }

private:
    Context& context_;
    Program program_;
};

}  // namespace

void compile_ahead(int ordinal, const Properties& /*hardware*/, const Program& program) {
    static const Context context(device_at(ordinal));  // a worker serves one device
    compile(context, program);
}

std::unique_ptr<Kernel> build_kernel(Context& context, const Program& program, const Call& call) {
    for (const auto& argument : call.arguments) {
        if (argument.is_taken && component_of(argument.type) == ElementType::f64 &&
            context.device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() == 0)
            throw Fault(Outcome::unsupported, "the device has no double precision");
        if (argument.is_taken && argument.texture &&
            context.device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE)
            throw Fault(Outcome::unsupported, "the device has no images");
    }
    if (program.has_host_code()) return std::make_unique<HostKernel>(context, program);
    return std::make_unique<SourceKernel>(context, program);
}

}  // namespace perfcal::opencl
