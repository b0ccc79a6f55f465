// Eigen's conjugate gradients on 3-D elasticity, with Eigen's own products and with a plan.
//
//     c++ -O2 -DNDEBUG -fopenmp eigen.cpp $(pkg-config --cflags --libs rsb-gpu eigen3)
//     ./a.out [SIDE [ROUNDS]]
#include <rsb-gpu-eigen.hpp>

#include <Eigen/IterativeLinearSolvers>
#include <chrono>
#include <iostream>
#include <random>
#include <vector>

namespace
{

// Eigen multiplies with OpenMP only if the matrix is row-major and both triangles are used.
using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;
constexpr int BOTH = Eigen::Lower | Eigen::Upper, ITERATIONS = 200;

using Entries = std::vector<Eigen::Triplet<double>>;

void add_block(Entries &entries, int row, int column, const Eigen::Matrix3d &block)
{
    for (int k = 0; k < 9; k++)
        entries.emplace_back(3 * row + k / 3, 3 * column + k % 3, block(k / 3, k % 3));
}

// Springs of random strength along the edges of a cube of tetrahedra, whose far faces are clamped.
Sparse elasticity(int side)
{
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same matrix on every run
    std::uniform_real_distribution<double> strength(1, 2);
    const int nodes = side * side * side;
    Entries entries;
    for (int node = 0; node < nodes; node++)
        for (int bits = 1; bits < 8; bits++) {
            const Eigen::Vector3i edge(bits & 1, bits >> 1 & 1, bits >> 2);
            const Eigen::Vector3i end =
                Eigen::Vector3i(node % side, node / side % side, node / side / side) + edge;
            const Eigen::Vector3d along =
                edge.cast<double>().normalized() + Eigen::Vector3d::Constant(0.05);
            const Eigen::Matrix3d outer = along * along.transpose(),
                                  spring = strength(random) * outer;
            const int other = end.dot(Eigen::Vector3i(1, side, side * side));
            add_block(entries, node, node, spring);
            if (end.maxCoeff() < side) {
                add_block(entries, other, other, spring);
                add_block(entries, node, other, -spring);
                add_block(entries, other, node, -spring);
            }
        }
    Sparse a(Eigen::Index{3} * nodes, Eigen::Index{3} * nodes);
    a.setFromTriplets(entries.begin(), entries.end());
    return a;
}

template <class Matrix> Eigen::VectorXd solve(const Matrix &a, const Eigen::VectorXd &b)
{
    Eigen::ConjugateGradient<Matrix, BOTH> cg(a);
    cg.setMaxIterations(ITERATIONS);
    return cg.solve(b);
}

template <class Work> double seconds_for(Work work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

int main(int argc, char **argv)
try {
    const Sparse a = elasticity(argc > 1 ? std::stoi(argv[1]) : 48);
    const Eigen::VectorXd b = Eigen::VectorXd::Ones(a.rows());
    Eigen::VectorXd theirs, ours;
    std::cout << a.rows() << " rows, " << a.nonZeros() << " entries\n";
    for (int round = argc > 2 ? std::stoi(argv[2]) : 5; round > 0; round--) {
        const double plain = seconds_for([&] { theirs = solve(a, b); });
        const double planned = seconds_for([&] { ours = solve(rsbg::EigenMatrix<double>(a), b); });
        std::cout << "Eigen " << plain << " s; with a plan, its set-up included, " << planned
                  << " s: " << plain / planned << " times as fast\n";
    }
    const bool same = ours.isApprox(theirs, 1e-6);
    std::cout << (same ? "the same solution\n" : "the solutions differ\n");
    return same ? 0 : 1;
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
