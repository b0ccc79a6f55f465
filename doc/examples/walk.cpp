// A quantum walk on a ring: complex values, eight states at a time, and the adjoint to walk back.
// It also shows how to read a prediction.
//
//     c++ walk.cpp $(pkg-config --cflags --libs rsb-gpu)
#include <rsb-gpu.hpp>

#include <complex>
#include <iostream>
#include <vector>

namespace
{

using Complex = std::complex<double>;

constexpr int SITES = 2000, N = 2 * SITES, STATES = 8, STEPS = 50;

// Unitary: a coin mixes the two amplitudes of a site, then one moves left and the other right.
auto one_step()
{
    const Complex keep(0.6, 0), turn(0, 0.8);
    std::vector<int32_t> row_start{0}, columns;
    std::vector<Complex> values;
    for (int row = 0; row < N; row++) {
        int site = (row / 2 + (row % 2 ? SITES - 1 : 1)) % SITES;
        columns.insert(columns.end(), {2 * site + row % 2, 2 * site + 1 - row % 2});
        values.insert(values.end(), {keep, turn});
        row_start.push_back(2 * row + 2);
    }
    return rsbg::Matrix<Complex>::csr(N, N, row_start.data(), columns.data(), values.data());
}

void walk(rsbg::Plan<Complex> &plan, rsbg_transpose op, std::vector<Complex> &states)
{
    std::vector<Complex> next(states.size());
    for (int step = 0; step < STEPS; step++) {
        plan.multiply(RSBG_ROW_MAJOR, STATES, states.data(), STATES, next.data(), STATES, 1, 0, op);
        states.swap(next);
    }
}

double distance(const std::vector<Complex> &a, const std::vector<Complex> &b)
{
    double sum = 0;
    for (size_t i = 0; i < a.size(); i++)
        sum += std::norm(a[i] - b[i]);
    return std::sqrt(sum);
}

} // namespace

int main()
try {
    const auto matrix = one_step();
    const auto profile = rsbg::Profile::load();
    const rsbg::Options options{{"vectors", "8"}};

    const rsbg::Record best = matrix.predict(options, profile)["candidates"][0];
    std::cout << "predicted best: " << best["name"].text() << ", " << 1e6 * best["seconds"].number()
              << " us a step\n";

    rsbg::Plan<Complex> plan(matrix, options, profile);
    std::vector<Complex> start(size_t{N} * STATES);
    for (size_t state = 0; state < STATES; state++)
        start[100 * state * STATES + state] = 1;
    auto states = start;
    walk(plan, RSBG_NO_TRANS, states);
    bool left = distance(states, start) > 1;
    walk(plan, RSBG_CONJ_TRANS, states);
    bool returned = distance(states, start) < 1e-12;
    std::cout << (left && returned ? "walked away and back\n" : "lost the way\n");
    return left && returned ? 0 : 1;
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
