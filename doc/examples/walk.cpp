// A quantum walk on a ring: complex values, eight states at a time, and the adjoint to walk back.
// It also shows how C++ can own the library's objects, and how to read a prediction.
//
//     c++ walk.cpp $(pkg-config --cflags --libs rsb-gpu)
#include <rsb-gpu.h>

#include <complex>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace
{

using Complex = std::complex<double>;

constexpr int SITES = 2000, N = 2 * SITES, STATES = 8, STEPS = 50;

template <class... Parameters, class... Arguments>
void call(rsbg_status (*function)(Parameters...), Arguments... arguments)
{
    rsbg_error error;
    if (function(arguments..., &error) != RSBG_OK)
        throw std::runtime_error(error.message);
}

template <class T, class Constructor, class... Arguments>
auto make(void (*destructor)(T *), Constructor constructor, Arguments... arguments)
{
    T *made = nullptr;
    call(constructor, &made, arguments...);
    return std::unique_ptr<T, void (*)(T *)>(made, destructor);
}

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
    return make(rsbg_matrix_free, rsbg_matrix_from_csr, RSBG_DOUBLE_COMPLEX, N, N, row_start.data(),
                columns.data(), values.data(), 0U);
}

void walk(rsbg_plan *plan, rsbg_transpose op, std::vector<Complex> &states)
{
    const Complex one = 1, zero = 0;
    std::vector<Complex> next(states.size());
    for (int step = 0; step < STEPS; step++) {
        call(rsbg_spmm, plan, op, RSBG_ROW_MAJOR, STATES, &one, states.data(), STATES, &zero,
             next.data(), STATES);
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
    auto matrix = one_step();
    auto profile = make(rsbg_profile_free, rsbg_profile_load, nullptr);
    auto options = make(rsbg_options_free, rsbg_options_create);
    call(rsbg_options_set, options.get(), "vectors", "8");

    auto ranking = make(rsbg_record_free, rsbg_predict, matrix.get(), profile.get(), options.get());
    const rsbg_record *best = rsbg_record_at(rsbg_record_get(ranking.get(), "candidates"), 0);
    std::cout << "predicted best: " << rsbg_record_text(best, "name") << ", "
              << 1e6 * rsbg_record_number(best, "seconds") << " us a step\n";

    auto plan = make(rsbg_plan_free, rsbg_plan_create, matrix.get(), profile.get(), options.get());
    std::vector<Complex> start(size_t{N} * STATES);
    for (size_t state = 0; state < STATES; state++)
        start[100 * state * STATES + state] = 1;
    auto states = start;
    walk(plan.get(), RSBG_NO_TRANS, states);
    bool left = distance(states, start) > 1;
    walk(plan.get(), RSBG_CONJ_TRANS, states);
    bool returned = distance(states, start) < 1e-12;
    std::cout << (left && returned ? "walked away and back\n" : "lost the way\n");
    return left && returned ? 0 : 1;
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
