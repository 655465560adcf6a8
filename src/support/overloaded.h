#pragma once

namespace pinion {

/// Joins lambdas into one visitor for std::visit, which does not compile if a case is missing.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace pinion
