/* A plan as the matrix of Eigen's iterative solvers, and as Spectra's operator.
 * SPDX-License-Identifier: LGPL-3.0-or-later
 *
 *     rsbg::EigenMatrix<double> planned(a);
 *     Eigen::ConjugateGradient<rsbg::EigenMatrix<double>, Eigen::Lower | Eigen::Upper> cg(planned);
 */
#ifndef RSB_GPU_EIGEN_HPP
#define RSB_GPU_EIGEN_HPP

#include <rsb-gpu.hpp>

#include <Eigen/SparseCore>
#include <algorithm>
#include <mutex>

namespace rsbg
{

template <class T, class I = int> class EigenMatrix;

namespace detail
{

/* A base of its own, so that it is there before the base that points into it. */
template <class T, class I> struct Copy {
    using Rows = Eigen::SparseMatrix<T, Eigen::RowMajor, I>;
    Rows own;

    template <class Source> explicit Copy(const Source &a)
    {
        own = a;
        own.makeCompressed();
    }

    bool has_pattern_of(const Rows &a) const
    {
        return a.rows() == own.rows() && a.cols() == own.cols() &&
               std::equal(a.outerIndexPtr(), a.outerIndexPtr() + a.rows() + 1,
                          own.outerIndexPtr()) &&
               std::equal(a.innerIndexPtr(), a.innerIndexPtr() + a.nonZeros(), own.innerIndexPtr());
    }
};

/* Eigen's y = A x, y += A x and y -= A x, where A is a plan under some expression. */
template <rsbg_transpose OP> struct EigenProduct {
    template <class Y, class A, class X> static void evalTo(Y &y, const A &a, const X &x)
    {
        run(y, plan_in(a), x, 1, 0);
    }
    template <class Y, class A, class X> static void addTo(Y &y, const A &a, const X &x)
    {
        run(y, plan_in(a), x, 1, 1);
    }
    template <class Y, class A, class X> static void subTo(Y &y, const A &a, const X &x)
    {
        run(y, plan_in(a), x, -1, 1);
    }

    template <class Y, class A, class X>
    static void scaleAndAddTo(Y &y, const A &a, const X &x, const typename Y::Scalar &alpha)
    {
        run(y, plan_in(a), x, alpha, 1);
    }

  private:
    template <class T, class I> static const EigenMatrix<T, I> &plan_in(const EigenMatrix<T, I> &a)
    {
        return a;
    }
    template <class A> static const A &plan_in(const Eigen::Transpose<A> &a)
    {
        return a.nestedExpression();
    }

    template <class F, class A> static const auto &plan_in(const Eigen::CwiseUnaryOp<F, A> &a)
    {
        return plan_in(a.nestedExpression());
    }

    template <class Y>
    using HasNoGaps =
        std::integral_constant<bool, (Y::Flags & Eigen::DirectAccessBit) != 0 && !Y::IsRowMajor &&
                                         Y::InnerStrideAtCompileTime == 1>;

    template <class Y, class A, class X>
    static std::enable_if_t<HasNoGaps<Y>::value>
    run(Y &y, const A &a, const X &x, typename A::Scalar alpha, typename A::Scalar beta)
    {
        a.multiply(x, y, alpha, beta, OP);
    }

    template <class Y, class A, class X>
    static std::enable_if_t<!HasNoGaps<Y>::value>
    run(Y &y, const A &a, const X &x, typename A::Scalar alpha, typename A::Scalar beta)
    {
        typename A::Columns columns = y;
        a.multiply(x, columns, alpha, beta, OP);
        y = columns;
    }
};

} // namespace detail
} // namespace rsbg

namespace Eigen
{
namespace internal
{

template <class T, class I>
struct traits<rsbg::EigenMatrix<T, I>> : traits<SparseMatrix<T, RowMajor, I>> {
    enum { Flags = RowMajorBit | NestByRefBit | CompressedAccessBit };
};

template <class T, class I>
struct evaluator<rsbg::EigenMatrix<T, I>>
    : evaluator<SparseCompressedBase<rsbg::EigenMatrix<T, I>>> {
    using evaluator<SparseCompressedBase<rsbg::EigenMatrix<T, I>>>::evaluator;
};

template <class T, class I, class X, int KIND>
struct generic_product_impl<rsbg::EigenMatrix<T, I>, X, SparseShape, DenseShape, KIND>
    : rsbg::detail::EigenProduct<RSBG_NO_TRANS> {
};

template <class T, class I, class X, int KIND>
struct generic_product_impl<Transpose<rsbg::EigenMatrix<T, I>>, X, SparseShape, DenseShape, KIND>
    : rsbg::detail::EigenProduct<RSBG_TRANS> {
};

template <class T, class I, class X, int KIND>
struct generic_product_impl<Transpose<const rsbg::EigenMatrix<T, I>>, X, SparseShape, DenseShape,
                            KIND> : rsbg::detail::EigenProduct<RSBG_TRANS> {
};

template <class T, class I, class X, int KIND>
struct generic_product_impl<
    CwiseUnaryOp<scalar_conjugate_op<T>, const Transpose<const rsbg::EigenMatrix<T, I>>>, X,
    SparseShape, DenseShape, KIND> : rsbg::detail::EigenProduct<RSBG_CONJ_TRANS> {
};

/* Or a solver would keep a reference to the entries alone, and multiply by those. */
template <class T> struct is_ref_compatible;
template <class T, class I> struct is_ref_compatible<rsbg::EigenMatrix<T, I>> {
    enum { value = false };
};

} // namespace internal
} // namespace Eigen

namespace rsbg
{

/* A constant row-major sparse matrix, with its own copy of the entries for preconditioners to read.
 * Its products with dense arrays of T go by a plan, one at a time. */
template <class T, class I>
class EigenMatrix : private detail::Copy<T, I>,
                    public Eigen::SparseMapBase<EigenMatrix<T, I>, Eigen::ReadOnlyAccessors>
{
    using Copy = detail::Copy<T, I>;
    using Base = Eigen::SparseMapBase<EigenMatrix, Eigen::ReadOnlyAccessors>;
    using Copy::own;

  public:
    using Scalar = T;
    using Nested = const EigenMatrix &;
    using Columns = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

    /* Of any sparse expression, or of a selfadjointView. `flags` may declare a symmetry. */
    template <class Source>
    explicit EigenMatrix(const Source &a, const Options &options = {}, unsigned flags = 0,
                         const Profile &profile = Profile::load())
        : Copy(a), Base(own.rows(), own.cols(), own.nonZeros(), own.outerIndexPtr(),
                        own.innerIndexPtr(), own.valuePtr()),
          matrix(Matrix<T>::csr(own.rows(), own.cols(), own.outerIndexPtr(), own.innerIndexPtr(),
                                own.valuePtr(), flags | RSBG_BORROW, options)),
          plan(matrix, options, profile)
    {
        if (matrix.entries() != own.nonZeros())
            throw Error({RSBG_ERROR_ARGUMENT, "give both triangles, as a selfadjointView does"});
    }

    EigenMatrix(const EigenMatrix &) = delete;
    EigenMatrix &operator=(const EigenMatrix &) = delete;

    /* New values on the same pattern. A solver needs its compute() again, as ever. */
    template <class Source> void update(const Source &a)
    {
        const Copy fresh(a);
        if (!Copy::has_pattern_of(fresh.own))
            throw Error({RSBG_ERROR_ARGUMENT, "the pattern has changed, so a new plan is needed"});
        const std::lock_guard<std::mutex> guard(lock);
        std::copy_n(fresh.own.valuePtr(), own.nonZeros(), own.valuePtr());
        matrix.set_values(own.valuePtr());
        plan.update(matrix);
    }

    Record describe() const
    {
        const std::lock_guard<std::mutex> guard(lock);
        return plan.describe();
    }

    /* y = alpha op(A) x + beta y */
    void multiply(const Eigen::Ref<const Columns> &x, Eigen::Ref<Columns> y, T alpha = 1,
                  T beta = 0, rsbg_transpose op = RSBG_NO_TRANS) const
    {
        const bool plain = op == RSBG_NO_TRANS;
        if ((plain ? y.rows() : x.rows()) != own.rows() ||
            (plain ? x.rows() : y.rows()) != own.cols() || x.cols() != y.cols())
            throw Error({RSBG_ERROR_ARGUMENT, "the vectors do not have the matrix's lengths"});
        const std::lock_guard<std::mutex> guard(lock);
        if (y.size())
            plan.multiply(RSBG_COL_MAJOR, x.cols(), x.data(), leading(x), y.data(), leading(y),
                          alpha, beta, op);
    }

    /* y = A x, as Spectra calls it. */
    void perform_op(const T *x, T *y) const
    {
        const std::lock_guard<std::mutex> guard(lock);
        plan.multiply(x, y);
    }

  private:
    Matrix<T> matrix;
    mutable Plan<T> plan;
    mutable std::mutex lock;

    template <class X> static int64_t leading(const X &x)
    {
        return std::max<int64_t>({1, x.rows(), x.outerStride()});
    }
};

} // namespace rsbg

#endif
