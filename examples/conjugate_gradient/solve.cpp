// solve [SIDE [COUNT [OUTPUT]]]: solves Poisson's equation on a square grid by conjugate gradients,
// for COUNT right-hand sides, and writes the solutions as raw doubles.
//
// Ten iterations are recorded once, as a graph, and replayed until the residual is small. Meanwhile
// one queue uploads the next right-hand side, and another downloads the previous solution. solve.py
// does the same job in Python.
#include <pinion/pinion.hpp>

#include <cmath>
#include <fstream>
#include <iostream>
#include <sstream>

namespace {

constexpr size_t group = 64;
constexpr int iterations_per_replay = 10;
constexpr double tolerance = 1e-10; // of the residual's norm, as a share of the right-hand side's

// As in solver.cl.
struct State {
    double residual, alpha, beta;
};

// Compressed sparse rows.
struct Matrix {
    std::vector<int> row_starts{0}, columns;
    std::vector<double> values;
};

// The five-point stencil on side x side points, with zeros beyond the edges.
Matrix poisson_matrix(int side) {
    Matrix matrix;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            for (const auto &[row, column] :
                 {std::pair(y - 1, x), {y, x - 1}, {y, x}, {y, x + 1}, {y + 1, x}}) {
                if (row < 0 || row == side || column < 0 || column == side)
                    continue;
                matrix.columns.push_back(row * side + column);
                matrix.values.push_back(row == y && column == x ? 4 : -1);
            }
            matrix.row_starts.push_back(static_cast<int>(matrix.columns.size()));
        }
    }
    return matrix;
}

// The build defines KERNELS as the path of solver.cl.
std::string kernel_source() {
    std::ostringstream text;
    if (!(text << std::ifstream(KERNELS).rdbuf()))
        throw std::runtime_error("cannot read " KERNELS);
    return text.str();
}

// Solves A x = b for one matrix, on the device's main queue.
class Solver {
public:
    Solver(const pinion::Device &device, const Matrix &matrix)
        : program_(device.build(kernel_source(), "-DGROUP=" + std::to_string(group))),
          queue_(pinion::Queue::main(device)), n_(static_cast<int>(matrix.row_starts.size()) - 1),
          groups_(static_cast<int>((n_ + group - 1) / group)), x_(device, n_), r_(device, n_),
          p_(device, n_), partials_(device, groups_), state_(device, 1),
          iterations_(record(device, matrix)) {}

    const pinion::Buffer<double> &x() const { return x_; }

    // Leaves the solution in `x`, and gives the number of iterations.
    long solve(const pinion::Buffer<double> &b, const pinion::Event &uploaded) const {
        x_.fill(0);
        p_.fill(0);
        state_.fill({});
        queue_.after(uploaded).launch(program_.kernel("start"), all(), n_, b, r_, partials_);
        program_.kernel("find_beta")(one_group(), groups_, partials_, state_);
        const double goal = tolerance * residual();
        long count = 0;
        for (; !(residual() <= goal); count += iterations_per_replay) {
            if (count > 10L * n_)
                throw std::runtime_error("no convergence after " + std::to_string(count) +
                                         " iterations");
            iterations_.replay();
        }
        return count;
    }

private:
    pinion::Grid all() const { return pinion::Grid(groups_ * group).local(group); }
    static pinion::Grid one_group() { return pinion::Grid(group).local(group); }
    // Waits for the main queue alone, so that the other queues' transfers go on.
    double residual() const { return std::sqrt(state_.read()[0].residual); }

    // The graph keeps alive the buffers that only it uses.
    pinion::Graph record(const pinion::Device &device, const Matrix &matrix) const {
        const pinion::Buffer<int> row_starts(device, matrix.row_starts),
            columns(device, matrix.columns);
        const pinion::Buffer<double> values(device, matrix.values), q(device, n_);
        return device.record([&] {
            for (int i = 0; i < iterations_per_replay; ++i) {
                program_.kernel("turn")(all(), n_, state_, r_, p_);
                program_.kernel("multiply")(all(), n_, row_starts, columns, values, p_, q,
                                            partials_);
                program_.kernel("find_alpha")(one_group(), groups_, partials_, state_);
                program_.kernel("advance")(all(), n_, state_, p_, q, x_, r_, partials_);
                program_.kernel("find_beta")(one_group(), groups_, partials_, state_);
            }
        });
    }

    pinion::Program program_;
    pinion::Queue queue_;
    int n_, groups_;
    pinion::Buffer<double> x_, r_, p_, partials_;
    pinion::Buffer<State> state_;
    pinion::Graph iterations_;
};

using Vectors = std::vector<pinion::Pinned<double>>;

void solve_all(const pinion::Device &device, const Matrix &matrix, const Vectors &sides,
               const Vectors &solutions) {
    const Solver solver(device, matrix);
    const pinion::Queue uploads(device), downloads(device), main = pinion::Queue::main(device);
    const size_t n = solver.x().size();
    // While the solver reads one of these two buffers, the other is being filled.
    const pinion::Buffer<double> incoming[] = {{device, n}, {device, n}}, outgoing(device, n);

    pinion::Event uploaded = uploads.write(incoming[0], sides[0]), downloaded;
    for (size_t k = 0; k < sides.size(); ++k) {
        const pinion::Event current = uploaded;
        if (k + 1 < sides.size())
            uploaded = uploads.write(incoming[(k + 1) % 2], sides[k + 1]);
        const long count = solver.solve(incoming[k % 2], current);
        const pinion::Event copied = main.after(downloaded).copy(outgoing, solver.x());
        downloaded = downloads.after(copied).read(outgoing, solutions[k]);
        std::cout << "right-hand side " << k << ": " << count << " iterations on "
                  << device.info().id << '\n';
    }
    downloads.wait();
}

int number(const char *text) {
    int value = 0;
    if (std::istringstream digits(text);
        !(digits >> value) || !digits.eof() || value < 1 || value > 20000)
        throw std::runtime_error(std::string("SIDE and COUNT must be from 1 to 20000, not ") +
                                 text);
    return value;
}

} // namespace

int main(int argc, char **argv) try {
    const int side = argc > 1 ? number(argv[1]) : 256, count = argc > 2 ? number(argv[2]) : 4;
    pinion_choice choice{};
    choice.size = sizeof choice;
    choice.needs_doubles = true;
    const pinion::Device device(choice);

    Vectors sides, solutions;
    for (int k = 0; k < count; ++k) {
        const pinion::Pinned<double> &b = sides.emplace_back(device, side * side);
        for (size_t i = 0; i < b.size(); ++i)
            b[i] = std::cos(k * static_cast<double>(i));
        solutions.emplace_back(device, b.size());
    }
    solve_all(device, poisson_matrix(side), sides, solutions);

    if (argc > 3) {
        std::ofstream output(argv[3], std::ios::binary);
        for (const pinion::Pinned<double> &x : solutions)
            output.write(reinterpret_cast<const char *>(x.data()),
                         static_cast<std::streamsize>(x.size() * sizeof(double)));
        if (!output.flush())
            throw std::runtime_error(std::string("cannot write ") + argv[3]);
    }
} catch (const std::exception &error) {
    std::cerr << "solve: " << error.what() << '\n';
    return 1;
}
