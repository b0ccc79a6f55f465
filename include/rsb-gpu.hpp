/* librsb-gpu for C++14: objects that own the library's, and exceptions in place of statuses.
 * SPDX-License-Identifier: LGPL-3.0-or-later
 *
 * T is float, double or a std::complex of one. Flags, operations and options are those of
 * rsb-gpu.h, and get() gives the C object for any call that is not wrapped here. */
#ifndef RSB_GPU_HPP
#define RSB_GPU_HPP

#include <rsb-gpu.h>

#include <complex>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace rsbg
{

class Error : public std::runtime_error
{
  public:
    explicit Error(const rsbg_error &error) : std::runtime_error(error.message), code(error.status)
    {
    }

    rsbg_status status() const noexcept
    {
        return code;
    }

  private:
    rsbg_status code;
};

/* Calls a function of the C interface with all its arguments but the error. */
template <class... Parameters, class... Arguments>
void call(rsbg_status (*function)(Parameters...), Arguments... arguments)
{
    rsbg_error error;
    if (function(arguments..., &error) != RSBG_OK)
        throw Error(error);
}

namespace detail
{

template <class T> struct Type;
template <> struct Type<float> : std::integral_constant<rsbg_type, RSBG_FLOAT> {
};
template <> struct Type<double> : std::integral_constant<rsbg_type, RSBG_DOUBLE> {
};
template <>
struct Type<std::complex<float>> : std::integral_constant<rsbg_type, RSBG_FLOAT_COMPLEX> {
};
template <>
struct Type<std::complex<double>> : std::integral_constant<rsbg_type, RSBG_DOUBLE_COMPLEX> {
};

template <class Index> constexpr unsigned with_width_of(unsigned flags)
{
    static_assert(std::is_integral<Index>::value && (sizeof(Index) == 4 || sizeof(Index) == 8),
                  "indices have 32 or 64 bits");
    return sizeof(Index) == 8 ? flags | RSBG_INDEX_64 : flags;
}

template <class C, void (*FREE)(C *)> class Owner
{
  public:
    C *get() noexcept
    {
        return object.get();
    }
    const C *get() const noexcept
    {
        return object.get();
    }

  protected:
    template <class Constructor, class... Arguments>
    void make(Constructor constructor, Arguments... arguments)
    {
        C *made = nullptr;
        call(constructor, &made, arguments...);
        object.reset(made);
    }

  private:
    struct Free {
        void operator()(C *old) const noexcept
        {
            FREE(old);
        }
    };
    std::unique_ptr<C, Free> object;
};

} // namespace detail

/* A part keeps the whole alive. One that is not there is RSBG_ABSENT, NaN and "". */
class Record
{
  public:
    /* From a function of the C interface, such as rsbg_devices_describe. */
    template <class Function, class... Arguments>
    static Record of(Function function, Arguments... arguments)
    {
        rsbg_record *root = nullptr;
        call(function, &root, arguments...);
        return Record({root, rsbg_record_free});
    }

    const rsbg_record *get() const noexcept
    {
        return node.get();
    }
    rsbg_kind kind() const noexcept
    {
        return rsbg_record_kind(get());
    }
    int64_t size() const noexcept
    {
        return rsbg_record_count(get());
    }
    double number() const noexcept
    {
        return rsbg_record_number(get(), nullptr);
    }
    std::string text() const
    {
        return or_empty(rsbg_record_text(get(), nullptr));
    }
    std::string key(int64_t index) const
    {
        return or_empty(rsbg_record_key(get(), index));
    }
    Record operator[](int64_t index) const
    {
        return Record({node, rsbg_record_at(get(), index)});
    }
    Record operator[](const std::string &name) const
    {
        return Record({node, rsbg_record_get(get(), name.c_str())});
    }

  private:
    std::shared_ptr<const rsbg_record> node;

    explicit Record(std::shared_ptr<const rsbg_record> part) : node(std::move(part))
    {
    }
    static std::string or_empty(const char *text)
    {
        return text ? text : "";
    }
};

/* rsbg::Options{{"device", "gpu"}, {"calls", "1000"}} */
class Options : public detail::Owner<rsbg_options, rsbg_options_free>
{
  public:
    Options()
    {
        make(rsbg_options_create);
    }

    Options(std::initializer_list<std::pair<std::string, std::string>> settings) : Options()
    {
        for (const auto &setting : settings)
            set(setting.first, setting.second);
    }

    Options &set(const std::string &key, const std::string &value)
    {
        call(rsbg_options_set, get(), key.c_str(), value.c_str());
        return *this;
    }
};

class Profile : public detail::Owner<rsbg_profile, rsbg_profile_free>
{
  public:
    /* An empty one, for which the built-in model serves. */
    Profile()
    {
        make(rsbg_profile_create);
    }

    /* With no path, the file that `rsbg train` writes, if there is one. */
    static Profile load(const char *path = nullptr)
    {
        Profile profile;
        profile.make(rsbg_profile_load, path);
        return profile;
    }

    void train(const Options &options = {})
    {
        call(rsbg_profile_train, get(), options.get());
    }
    void save(const char *path = nullptr)
    {
        call(rsbg_profile_save, get(), path);
    }
    Record describe() const
    {
        return Record::of(rsbg_profile_describe, get());
    }
};

template <class T> class Matrix : public detail::Owner<rsbg_matrix, rsbg_matrix_free>
{
  public:
    template <class Index>
    static Matrix coo(int64_t rows, int64_t cols, int64_t entries, const Index *row_indices,
                      const Index *col_indices, const T *values, unsigned flags = 0,
                      const Options &options = {})
    {
        return Matrix(rsbg_matrix_from_arrays, RSBG_COO, type(), rows, cols, entries, row_indices,
                      col_indices, values, detail::with_width_of<Index>(flags), options.get());
    }

    template <class Index>
    static Matrix csr(int64_t rows, int64_t cols, const Index *row_start, const Index *columns,
                      const T *values, unsigned flags = 0, const Options &options = {})
    {
        return Matrix(rsbg_matrix_from_arrays, RSBG_CSR, type(), rows, cols, count(row_start, rows),
                      row_start, columns, values, detail::with_width_of<Index>(flags),
                      options.get());
    }

    template <class Index>
    static Matrix csc(int64_t rows, int64_t cols, const Index *col_start, const Index *row_indices,
                      const T *values, unsigned flags = 0, const Options &options = {})
    {
        return Matrix(rsbg_matrix_from_arrays, RSBG_CSC, type(), rows, cols, count(col_start, cols),
                      row_indices, col_start, values, detail::with_width_of<Index>(flags),
                      options.get());
    }

    /* From arrays on a GPU, which it borrows. */
    template <class Index>
    static Matrix device_csr(int64_t rows, int64_t cols, int64_t entries, const Index *row_start,
                             const Index *columns, const T *values, unsigned flags = 0,
                             void *stream = nullptr, const Options &options = {})
    {
        return Matrix(rsbg_matrix_from_device_csr, type(), rows, cols, entries, row_start, columns,
                      values, detail::with_width_of<Index>(flags), stream, options.get());
    }

    static Matrix read(const std::string &path)
    {
        return Matrix(rsbg_matrix_read, path.c_str(), typed().get());
    }
    static Matrix generate(const std::string &recipe)
    {
        return Matrix(rsbg_matrix_generate, recipe.c_str(), typed().get());
    }

    int64_t rows() const noexcept
    {
        return rsbg_matrix_rows(get());
    }
    int64_t cols() const noexcept
    {
        return rsbg_matrix_cols(get());
    }
    int64_t entries() const noexcept
    {
        return rsbg_matrix_entries(get());
    }
    void write(const std::string &path) const
    {
        call(rsbg_matrix_write, get(), path.c_str());
    }
    void set_values(const T *values)
    {
        call(rsbg_matrix_set_values, get(), values);
    }
    void set_device_values(const T *values, void *stream = nullptr)
    {
        call(rsbg_matrix_set_device_values, get(), values, stream);
    }
    Record describe() const
    {
        return Record::of(rsbg_matrix_describe, get());
    }

    Record predict(const Options &options = {}, const Profile &profile = Profile::load()) const
    {
        return Record::of(rsbg_predict, get(), profile.get(), options.get());
    }

    Record measure(const Options &options = {}, const Profile &profile = Profile::load()) const
    {
        return Record::of(rsbg_measure, get(), profile.get(), options.get());
    }

  private:
    template <class... Parameters, class... Arguments>
    explicit Matrix(rsbg_status (*constructor)(Parameters...), Arguments... arguments)
    {
        make(constructor, arguments...);
    }

    static constexpr rsbg_type type()
    {
        return detail::Type<T>::value;
    }

    template <class Index> static int64_t count(const Index *starts, int64_t lines)
    {
        return starts && lines >= 0 ? int64_t(starts[lines] - starts[0]) : 0;
    }

    static Options typed()
    {
        static const char *const names[] = {"float", "double", "float-complex", "double-complex"};
        return {{"type", names[type()]}};
    }
};

/* It serves one call at a time. Products are y = alpha op(A) x + beta y. */
template <class T> class Plan : public detail::Owner<rsbg_plan, rsbg_plan_free>
{
  public:
    explicit Plan(const Matrix<T> &matrix, const Options &options = {},
                  const Profile &profile = Profile::load())
    {
        make(rsbg_plan_create, matrix.get(), profile.get(), options.get());
    }

    void update(const Matrix<T> &matrix)
    {
        call(rsbg_plan_update, get(), matrix.get());
    }
    Record describe() const
    {
        return Record::of(rsbg_plan_describe, get());
    }

    void multiply(const T *x, T *y, T alpha = 1, T beta = 0, rsbg_transpose op = RSBG_NO_TRANS)
    {
        call(rsbg_spmv, get(), op, &alpha, x, &beta, y);
    }

    void multiply(rsbg_order order, int64_t vectors, const T *x, int64_t ldx, T *y, int64_t ldy,
                  T alpha = 1, T beta = 0, rsbg_transpose op = RSBG_NO_TRANS)
    {
        call(rsbg_spmm, get(), op, order, vectors, &alpha, x, ldx, &beta, y, ldy);
    }

    /* On vectors on the plan's GPU. */
    void queue(void *stream, const T *x, T *y, T alpha = 1, T beta = 0,
               rsbg_transpose op = RSBG_NO_TRANS)
    {
        call(rsbg_spmv_device, get(), op, &alpha, x, &beta, y, stream);
    }

    void queue(void *stream, rsbg_order order, int64_t vectors, const T *x, int64_t ldx, T *y,
               int64_t ldy, T alpha = 1, T beta = 0, rsbg_transpose op = RSBG_NO_TRANS)
    {
        call(rsbg_spmm_device, get(), op, order, vectors, &alpha, x, ldx, &beta, y, ldy, stream);
    }
};

template <class T> class Triangle : public detail::Owner<rsbg_triangle, rsbg_triangle_free>
{
  public:
    explicit Triangle(const Matrix<T> &matrix, unsigned flags = 0, const Options &options = {})
    {
        make(rsbg_triangle_create, matrix.get(), flags, options.get());
    }

    void update(const Matrix<T> &matrix)
    {
        call(rsbg_triangle_update, get(), matrix.get());
    }
    void solve(const T *b, T *x, rsbg_transpose op = RSBG_NO_TRANS)
    {
        call(rsbg_spsv, get(), op, b, x);
    }

    void solve(rsbg_order order, int64_t vectors, const T *b, int64_t ldb, T *x, int64_t ldx,
               rsbg_transpose op = RSBG_NO_TRANS)
    {
        call(rsbg_spsm, get(), op, order, vectors, b, ldb, x, ldx);
    }
};

} // namespace rsbg

#endif
