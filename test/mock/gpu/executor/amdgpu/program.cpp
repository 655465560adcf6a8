#include "executor/amdgpu/program.h"

#include "executor/amdgpu/lane.h"
#include "formats/shared_library.h"
#include "support/immortal.h"
#include "support/process.h"

#include <nlohmann/json.hpp>

namespace mock::amdgpu {
namespace {

struct Executable {
    Start *kernel;
    Layout layout;
    std::vector<uint64_t> addresses;
};

class Launch final : public Grid {
public:
    Launch(const Executable &executable, std::span<const Intrinsic> intrinsics,
           const Dispatch &dispatch)
        : Grid(executable.layout, dispatch, model.warp_size), executable_(executable),
          intrinsics_(intrinsics) {}

private:
    std::unique_ptr<Thread> make_thread() override {
        return std::make_unique<Lane>(*this, executable_.kernel, executable_.addresses.data(),
                                      intrinsics_);
    }

    // A wave runs in lockstep: lanes that have parted meet again as soon as they can.
    void join(Warp wave) override {
        const auto site_of = [](const Thread *lane) {
            return lane && lane->state == Thread::State::at_warp_operation ? lane->site
                                                                           : UINT32_MAX;
        };
        const uint32_t first = site_of(std::ranges::min(wave, {}, site_of));
        if (first == UINT32_MAX)
            return;
        std::array<Lane *, 64> active{};
        std::array<uint64_t, 64> results{};
        for (size_t i = 0; i < wave.size(); ++i)
            active.at(i) = site_of(wave[i]) == first ? static_cast<Lane *>(wave[i]) : nullptr;
        for (size_t i = 0; i < wave.size(); ++i)
            if (const Lane *lane = active.at(i))
                results.at(i) = lane->awaited->collective({active.data(), wave.size()}, *lane);
        for (size_t i = 0; i < wave.size(); ++i) {
            if (Lane *lane = active.at(i)) {
                lane->words[0] = results.at(i);
                lane->state = Thread::State::ready;
            }
        }
    }

    const Executable &executable_;
    std::span<const Intrinsic> intrinsics_;
};

const std::string &translated(const std::string &ir) {
    std::string &library = pinion::immortal<std::map<std::string, std::string>>()[ir];
    if (library.empty()) {
        pinion::ProcessResult result =
            pinion::run_process({TRANSLATOR}, ir, std::chrono::minutes(10));
        if (result.output.empty())
            throw Fault{"its IR cannot be translated: " + result.messages};
        library = std::move(result.output);
    }
    return library;
}

class Translation {
public:
    explicit Translation(const std::string &ir)
        : library_(pinion::SharedLibrary::private_copy(translated(ir), "")) {
        const auto manifest = nlohmann::json::parse(library_.find<const char>("manifest"));
        Layout common;
        std::byte **address = library_.find<std::byte *>("globals");
        for (const nlohmann::json &facts : manifest.at("globals")) {
            common.add_global(globals[facts.at(0)] = {*address++, facts.at(1).get<size_t>()});
        }
        for (const nlohmann::json &name : manifest.at("intrinsics"))
            intrinsics.push_back(intrinsic_named(name.get<std::string>()));
        Start **kernel = library_.find<Start *>("kernels");
        for (const nlohmann::json &facts : manifest.at("kernels")) {
            Executable &executable = executables[facts.at("name")] = {*kernel++, common};
            for (const nlohmann::json &variable : facts.at("variables"))
                executable.addresses.push_back(
                    place(executable.layout, variable.at(0), variable.at(1), variable.at(2)));
        }
    }

    std::map<std::string, std::span<std::byte>> globals;
    std::vector<Intrinsic> intrinsics;
    std::map<std::string, Executable> executables;

private:
    static uint64_t place(Layout &layout, Space space, size_t size, size_t alignment) {
        if (space == Space::shared && size == 0)
            return layout.dynamic_shared(alignment);
        return layout.add(space,
                          space == Space::shared  ? Owner::block
                          : space == Space::local ? Owner::thread
                                                  : Owner::launch,
                          size, alignment);
    }

    pinion::SharedLibrary library_;
};

class Program final : public Code {
public:
    explicit Program(std::string_view ir) : ir_(ir) {}

    std::span<std::byte> variable(const std::string &name) override {
        return translation().globals[name];
    }

    void run(const Dispatch &dispatch) override {
        Launch(translation().executables.at(dispatch.kernel), translation().intrinsics, dispatch)
            .run();
    }

private:
    Translation &translation() { return translation_ ? *translation_ : translation_.emplace(ir_); }

    std::string ir_;
    std::optional<Translation> translation_;
};

} // namespace

Lane::Lane(Grid &grid, Start *kernel, const uint64_t *variables,
           std::span<const Intrinsic> intrinsics)
    : Context{variables}, grid(grid), kernel_(kernel), intrinsics_(intrinsics) {
    locate = [](Context *context, uint64_t address, uint64_t size, uint64_t alignment, Space space,
                Access access) -> void * {
        auto &lane = static_cast<Lane &>(*context);
        return size == 0 ? &lane
                         : static_cast<void *>(lane.grid.memory.locate(
                               space, address, size, alignment, access, lane.local.data()));
    };
    allocate = [](Context *context, uint64_t size) -> void * {
        auto &lane = static_cast<Lane &>(*context);
        lane.room_.resize(size / sizeof(Room) + 1);
        return lane.frame_ = reinterpret_cast<Frame *>(lane.room_.data());
    };
    call = [](Context *context, uint32_t index, uint32_t site) {
        auto &lane = static_cast<Lane &>(*context);
        const Intrinsic &intrinsic = lane.intrinsics_[index];
        if (site != 0) {
            lane.site = site;
            lane.state = State::at_warp_operation;
            lane.awaited = &intrinsic;
        }
        if (intrinsic.run)
            intrinsic.run(lane);
    };
}

void Lane::resume() {
    state = State::exited;
    frame_ ? frame_->resume(frame_) : kernel_(this);
}

std::shared_ptr<Code> load(std::string_view ir) {
    return std::make_shared<Program>(ir);
}

} // namespace mock::amdgpu
