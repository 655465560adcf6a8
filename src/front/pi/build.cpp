// Building, compiling and linking programs.
#include "front/builds.h"
#include "front/pi/table.h"

namespace pinion::front::pi {
namespace {

void pinionProgramIsCurrent(Program &program, Device &device, pi_bool &is_current) {
    is_current = program.is_current(device);
}

} // namespace

void bind_builds(Table &table) {
    PINION_BIND_AS(piProgramBuild, build_program<Api>);
    PINION_BIND_AS(piProgramCompile, compile_program<Api>);
    PINION_BIND_AS(piProgramLink, link_program<Api>);
    PINION_BIND_AS(piProgramGetBuildInfo, describe_build);
    PINION_BIND(pinionProgramIsCurrent);
    PINION_BIND_AS(piextProgramSetSpecializationConstant, set_constant);
}

} // namespace pinion::front::pi
