// The C++ header, and the Eigen adapter beside Eigen's own matrices.
#include <rsb-gpu-eigen.hpp>

#include <Eigen/IterativeLinearSolvers>
#if __has_include(<Spectra/SymEigsSolver.h>)
#include <Spectra/MatOp/SparseSymMatProd.h>
#include <Spectra/SymEigsSolver.h>
#define HAVE_SPECTRA
#endif

#include <csetjmp>
#include <cstdarg>
#include <vector>
extern "C" {
#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS /* sic. What cmocka 2 prefers, cmocka 1 lacks */
#include <cmocka.h>
}

namespace
{

using Complex = std::complex<double>;
using Planned = rsbg::EigenMatrix<double>;
using Sparse = Eigen::SparseMatrix<double>;
constexpr int BOTH = Eigen::Lower | Eigen::Upper;

// Five diagonals. With no lean it is symmetric and positive definite.
template <class T> Eigen::SparseMatrix<T> band(int rows, int cols, T lean)
{
    Eigen::SparseMatrix<T> a(rows, cols);
    for (int row = 0; row < rows; row++)
        for (int offset : {-9, -1, 0, 1, 9})
            if (row + offset >= 0 && row + offset < cols)
                a.insert(row, row + offset) = offset ? T(offset) * lean - T(1) : T(4.25 + row % 5);
    return a;
}

template <class Work> rsbg_status status_of(Work work)
{
    try {
        work();
    } catch (const rsbg::Error &error) {
        return error.status();
    }
    return RSBG_OK;
}

void the_objects_multiply_solve_and_throw(void **)
{
    const std::vector<int64_t> starts{1, 3, 4}, indices{1, 2, 2};
    const std::vector<float> values{2, 3, 4}, x{1, 10};
    std::vector<float> y{1, 1};
    auto by_columns = rsbg::Matrix<float>::csc(2, 2, starts.data(), indices.data(), values.data(),
                                               RSBG_ONE_BASED);
    rsbg::Plan<float> first(by_columns, {{"variant", "csr"}}), plan = std::move(first);
    plan.multiply(x.data(), y.data(), 2, 100);
    assert_true(y == (std::vector<float>{104, 186}));
    plan.multiply(x.data(), y.data());
    rsbg::Triangle<float>(by_columns).solve(y.data(), y.data());
    assert_true(y == x);

    by_columns.set_values(std::vector<float>{1, 1, 1}.data());
    plan.update(by_columns);
    plan.multiply(x.data(), y.data(), 1, 0, RSBG_TRANS);
    assert_true(y == (std::vector<float>{11, 10}));
    const rsbg::Record name = plan.describe()["name"];
    assert_true(name.text() == "csr" && plan.describe()["absent"][3].kind() == RSBG_ABSENT);
    assert_int_equal(rsbg_matrix_type(rsbg::Matrix<Complex>::generate("band:rows=9").get()),
                     RSBG_DOUBLE_COMPLEX);
    assert_int_equal(status_of([] { rsbg::Matrix<double>::read("absent"); }), RSBG_ERROR_IO);
    assert_int_equal(status_of([] { rsbg::Options().set("colour", "red"); }), RSBG_ERROR_ARGUMENT);
}

void products_are_eigens_in_every_kind_of_expression(void **)
{
    const auto a = band(40, 30, Complex(0.5, 0.25));
    const rsbg::EigenMatrix<Complex, int64_t> planned(a);
    const Eigen::MatrixXcd x = Eigen::MatrixXcd::Random(50, 3), dense = a;
    Eigen::MatrixXcd y = planned * x.topRows(30);
    assert_true(y.isApprox(dense * x.topRows(30)));
    y.noalias() -= planned * (2 * x.bottomRows(30));
    assert_true(y.isApprox(dense * (x.topRows(30) - 2 * x.bottomRows(30))));
    Eigen::Matrix<Complex, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows = y;
    by_rows.col(1).noalias() += planned * x.col(0).head(30);
    assert_true(by_rows.col(1).isApprox(y.col(1) + dense * x.col(0).head(30)));
    Eigen::VectorXcd v = x.col(2).head(40);
    v = planned.adjoint() * v;
    assert_true(v.isApprox(dense.adjoint() * x.col(2).head(40)));
    assert_int_equal(status_of([&] { planned.multiply(x, y); }), RSBG_ERROR_ARGUMENT);
}

// With values that the plan rounds, the residual shows which of the two a solver has multiplied by.
template <class Theirs, class Ours> void check_solver(const Sparse &a)
{
    const Eigen::VectorXd b = a * Eigen::VectorXd::LinSpaced(a.cols(), 1, 2);
    const Planned planned(a), rounded(a, {{"variant", "diagonals-rounded"}, {"storage", "float"}});
    Theirs theirs(a);
    Ours ours(planned), rough(rounded);
    const Eigen::VectorXd expected = theirs.setTolerance(1e-12).solve(b);
    assert_true(ours.setTolerance(1e-12).solve(b).eval().isApprox(expected, 1e-10));
    assert_in_range(ours.iterations() + 1, theirs.iterations(), theirs.iterations() + 2);
    const double error = (rough.setTolerance(1e-12).solve(b) - expected).norm() / expected.norm();
    assert_true(error > 1e-10 && error < 1e-5);
}

void solvers_take_it_with_their_preconditioners(void **)
{
    using namespace Eigen;
    const Sparse symmetric = band(200, 200, 0.0) / 3, leaning = band(200, 200, 0.1);
    check_solver<ConjugateGradient<Sparse, BOTH>, ConjugateGradient<Planned, BOTH>>(symmetric);
    check_solver<ConjugateGradient<Sparse, BOTH, IncompleteCholesky<double>>,
                 ConjugateGradient<Planned, BOTH, IncompleteCholesky<double>>>(symmetric);
    check_solver<BiCGSTAB<Sparse, IncompleteLUT<double>>, BiCGSTAB<Planned, IncompleteLUT<double>>>(
        leaning);
    check_solver<LeastSquaresConjugateGradient<SparseMatrix<double, RowMajor>>,
                 LeastSquaresConjugateGradient<Planned>>(band(220, 200, 0.1));
}

void it_follows_updates_and_not_its_source(void **)
{
    const Sparse whole = band(30, 30, 0.0);
    Sparse lower = whole.triangularView<Eigen::Lower>();
    const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(30, 1, 30), y = whole * x;
    Planned planned(lower.selfadjointView<Eigen::Lower>());
    lower *= 2;
    assert_true((planned * x).eval() == y);
    planned.update(lower.selfadjointView<Eigen::Lower>());
    assert_true((planned * x).eval() == 2 * y && planned.coeff(0, 1) == -2);
    assert_int_equal(status_of([&] { planned.update(lower); }), RSBG_ERROR_ARGUMENT);
    assert_true((planned * x).eval() == 2 * y);
    assert_int_equal(status_of([&] { const Planned half(lower, {}, RSBG_SYMMETRIC); }),
                     RSBG_ERROR_ARGUMENT);

    const Sparse thirds = band(30, 30, 0.1) / 3;
    Planned rounded(thirds, {{"variant", "diagonals-rounded"}, {"storage", "float"}});
    const double error = (rounded.transpose() * x - thirds.transpose() * x).norm();
    assert_true(error > 1e-10 && error < 1e-4);
}

void spectra_finds_the_same_eigenvalues(void **)
{
#ifdef HAVE_SPECTRA
    const Sparse a = band(200, 200, 0.0);
    Spectra::SparseSymMatProd<double> plain(a);
    Planned planned(a);
    Spectra::SymEigsSolver<decltype(plain)> theirs(plain, 3, 30);
    Spectra::SymEigsSolver<Planned> ours(planned, 3, 30);
    theirs.init();
    ours.init();
    assert_int_equal(theirs.compute(), 3);
    assert_int_equal(ours.compute(), 3);
    assert_true(ours.eigenvalues().isApprox(theirs.eigenvalues(), 1e-9));
#else
    skip();
#endif
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {cmocka_unit_test(the_objects_multiply_solve_and_throw),
                                cmocka_unit_test(products_are_eigens_in_every_kind_of_expression),
                                cmocka_unit_test(solvers_take_it_with_their_preconditioners),
                                cmocka_unit_test(it_follows_updates_and_not_its_source),
                                cmocka_unit_test(spectra_finds_the_same_eigenvalues)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
