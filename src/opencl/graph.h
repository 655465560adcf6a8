// A graph, whose nodes a Submission enqueues in order.
#pragma once

#include "core/scheduling/graph.h"
#include "opencl/context.h"

namespace pinion::opencl {

class Graph final : public core::Graph {
public:
    Graph(Context &context, core::Device &device, bool is_in_order)
        : core::Graph(context, device, is_in_order), usm_(context.usm()) {}

private:
    // Only the calls of USM or SVM move bytes with no memory object on either side.
    void check(const core::Operation &operation) override {
        const auto *copy = std::get_if<core::Copy>(&operation);
        const auto *fill = std::get_if<core::Fill>(&operation);
        if ((copy && !copy->source.mem && !copy->target.mem) || (fill && !fill->target.mem))
            usm_.require();
    }

    const Usm &usm_;
};

} // namespace pinion::opencl
