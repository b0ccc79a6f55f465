/* The ways in which a slice holds values of type T. A kernel takes one as a type V: it loads a V,
 * and makes a T of it only when it needs one. */
#ifndef RSBG_GPU_MODULE_STORAGE_CUH
#define RSBG_GPU_MODULE_STORAGE_CUH

#include "gpu/module/scalars.cuh"

#include <type_traits>

template <class T> struct Narrowed {
    using Type = float;
};

template <class Real> struct Narrowed<Complex<Real>> {
    using Type = Complex<float>;
};

template <class T> using Floats = typename Narrowed<T>::Type;
using Code = uint8_t;
template <class V> constexpr bool is_code = std::is_same<V, Code>::value;

/* Whatever the slice's head says: slower, for products that the plan was not made for. */
enum class Any : uint8_t {};

/* What a kernel's registers hold of a V. A code that stayed a byte would be masked at each use. */
template <class V> using Loaded = std::conditional_t<is_code<V>, uint32_t, V>;

template <class T> DEVICE T widen(float a)
{
    return a;
}

template <class T> DEVICE T widen(Complex<float> a)
{
    return {a.re, a.im};
}

template <class T> struct Storage {
    const T *const base;
    const unsigned kind;

    DEVICE Storage(const sliced_matrix &a, const slice_head &head)
        : base(opaque(static_cast<const T *>(a.values) + int64_t(head.values) * SLICE_ALIGNMENT)),
          kind(head.storage)
    {
    }

    /* Whether a kernel for V has to take the slice as whole instead. */
    template <class V> DEVICE bool falls_back() const
    {
        return !std::is_same<V, T>::value && kind == SLICE_WHOLE;
    }

    template <class V> DEVICE const V *at(uint32_t index) const
    {
        return reinterpret_cast<const V *>(base) + index;
    }

    template <class V> DEVICE Loaded<V> load(const V *address) const
    {
        if constexpr (is_code<V>)
            return kind == SLICE_CODES ? read_once(address) : CODE_OF_WORD(0);
        else
            return read_once(address);
    }

    DEVICE T load(const Any *address) const
    {
        const uint32_t index = uint32_t(address - at<Any>(0));
        if (kind == SLICE_WHOLE)
            return load(at<T>(index));
        return kind == SLICE_FLOATS ? widen<T>(load(at<Floats<T>>(index)))
                                    : value(load(at<Code>(index)));
    }

    template <class V> DEVICE T value(V loaded) const
    {
        if constexpr (std::is_same<V, T>::value)
            return loaded;
        else if constexpr (std::is_same<V, Loaded<Code>>::value)
            return read_cached(base + loaded - TABLE_VALUES);
        else
            return widen<T>(loaded);
    }
};

#endif
