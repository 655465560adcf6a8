// Prefetching in the loops whose accesses the processor does not foresee.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

/// If a contiguous load from `start` is in a grid-stride loop whose step is not a constant, and so
/// is probably long, this prefetches the elements of a later trip.
void prefetch_later_trip(VectorBuilder &builder, llvm::Instruction &load, llvm::Value *start);

/// Records that a load moves on by so many bytes in each trip of its loop, in a row that belongs to
/// its work-item. A group has more such rows than the processor follows by itself.
void note_row_step(llvm::LoadInst &load, uint64_t bytes);
/// Prefetches for a later trip of such a load, from one lane's address. Does nothing for others.
void prefetch_along_row(VectorBuilder &builder, const llvm::Instruction &load,
                        llvm::Value *address);

} // namespace pinion::compiler::simd
