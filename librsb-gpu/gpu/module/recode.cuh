/* The last part of encoding: each slice's whole values become what a codec allows of them. */
#ifndef RSBG_GPU_MODULE_RECODE_CUH
#define RSBG_GPU_MODULE_RECODE_CUH

#include "gpu/module/items.cuh"

struct Bits {
    Wide low, high;
};

DEVICE Bits bits_at(const void *values, int64_t at, int size)
{
    if (size == 4)
        return {static_cast<const uint32_t *>(values)[at], 0};
    const Wide *parts = static_cast<const Wide *>(values) + at * (size / 8);
    return {parts[0], size > 8 ? parts[1] : 0};
}

DEVICE void put_bits(void *values, int64_t at, int size, Bits bits)
{
    if (size == 4)
        static_cast<uint32_t *>(values)[at] = uint32_t(bits.low);
    else
        static_cast<Wide *>(values)[at * (size / 8)] = bits.low;
    if (size > 8)
        static_cast<Wide *>(values)[2 * at + 1] = bits.high;
}

/* Distinct values, in the lanes' registers: number n is word n / 32 of lane n % 32. All lanes call
 * every method together. */
class Table
{
  public:
    int count = 0; /* past TABLE_VALUES if it has overflowed */

    /* One turn for each distinct value that the lanes ask about. */
    DEVICE int find(Bits own, bool asks)
    {
        int code = 0;
        for (uint32_t left = lanes_where(asks); left;) {
            const int first = __popc((left & -left) - 1);
            const Bits wanted = {from_lane(own.low, first), from_lane(own.high, first)};
            const int found = admit(wanted);
            const bool same = own.low == wanted.low && own.high == wanted.high;
            code = same ? found : code;
            left &= ~lanes_where(same);
        }
        return code;
    }

    DEVICE void write_before(void *values, int64_t at, int size) const
    {
        UNROLLED (n, WORDS)
            if (n * SLICE_LANES + lane_number() < count)
                put_bits(values, at - 1 - (n * SLICE_LANES + lane_number()), size, words[n]);
    }

  private:
    static constexpr int WORDS = TABLE_VALUES / SLICE_LANES;
    Bits words[WORDS] = {};

    DEVICE int admit(Bits wanted)
    {
        UNROLLED (n, WORDS) {
            const int own = n * SLICE_LANES + lane_number();
            if (own == count)
                words[n] = wanted;
            const uint32_t holders = lanes_where(own <= count && words[n].low == wanted.low &&
                                                 words[n].high == wanted.high);
            if (holders) {
                const int code = n * SLICE_LANES + __popc((holders & -holders) - 1);
                count += code == count;
                return code;
            }
        }
        return count = TABLE_VALUES + 1;
    }
};

/* A slice's whole values. */
struct Original {
    const setup &s;
    const int size;
    int64_t first, count;

    DEVICE Original(const setup &given, int64_t number) : s(given), size(s.source.value_size)
    {
        const slice &own = s.slices[number];
        first = int64_t(own.head.values) * SLICE_ALIGNMENT;
        count = int64_t(sum_of_lanes(own.lengths[lane_number()])) * own.head.height * s.blocking.c;
    }

    DEVICE const double *reals() const
    {
        return static_cast<const double *>(s.values) + first * (size / 8);
    }

    DEVICE bool survives() const
    {
        bool all = true;
        for (int64_t n = lane_number(); n < count * (size / 8); n += SLICE_LANES)
            all &= survives_as_float(reals()[n], s.coding.codec);
        return !lanes_where(!all);
    }

    /* Writes the codes, unless they are NULL. */
    DEVICE void look_up(Table &table, uint8_t *codes) const
    {
        for (int64_t done = 0; done < count && table.count <= TABLE_VALUES; done += SLICE_LANES) {
            const int64_t n = done + lane_number();
            const int word =
                table.find(bits_at(s.values, first + (n < count ? n : 0), size), n < count);
            if (codes && n < count)
                codes[n] = uint8_t(CODE_OF_WORD(word));
        }
    }

    DEVICE int64_t units(int64_t bytes) const
    {
        return divide_up(bytes, int64_t(size) * SLICE_ALIGNMENT);
    }
};

/* Chooses a slice's storage, and notes its units: those of its table, and the rest. */
DEVICE void measure_codes(const setup &s, int64_t number)
{
    const Original original(s, number);
    const int64_t bytes = original.count * original.size;
    unsigned storage = SLICE_WHOLE;
    Table table;
    if (codec_narrows(s.coding.codec))
        storage = original.survives() ? SLICE_FLOATS : SLICE_WHOLE;
    else {
        original.look_up(table, nullptr);
        if (table.count == 1)
            storage = SLICE_CONSTANT;
        else if (table.count <= TABLE_VALUES &&
                 original.count + table.count * original.size < bytes * 3 / 4)
            storage = SLICE_CODES;
    }
    const int64_t stored[] = {bytes, bytes / 2, original.count, 0};
    if (lane_number() > 0)
        return;
    s.slices[number].head.storage = storage & 3;
    s.places[number] =
        pair_of(storage >= SLICE_CODES ? original.units(table.count * original.size) : 0,
                original.units(stored[storage]));
}

DEVICE void write_codes(const setup &s, int64_t number)
{
    const Original original(s, number);
    const unsigned storage = s.slices[number].head.storage;
    const uint32_t unit = TABLE_UNITS + high_of(s.places[number + 1]) + low_of(s.places[number]);
    const int64_t at = int64_t(unit) * SLICE_ALIGNMENT;
    uint8_t *to = static_cast<uint8_t *>(s.coding.values) + at * original.size;
    if (storage >= SLICE_CODES) {
        Table table;
        original.look_up(table, storage == SLICE_CODES ? to : nullptr);
        table.write_before(s.coding.values, at, original.size);
    } else if (storage == SLICE_FLOATS)
        for (int64_t n = lane_number(); n < original.count * (original.size / 8); n += SLICE_LANES)
            reinterpret_cast<float *>(to)[n] = float(original.reals()[n]);
    else
        for (int64_t n = lane_number(); n < original.count; n += SLICE_LANES)
            put_bits(to, n, original.size, bits_at(s.values, original.first + n, original.size));
    if (lanes_where(true) && lane_number() == 0)
        s.slices[number].head.values = unit;
}

#endif
