#include "cases.h"

using namespace sycl;

CASE(a_buffer_is_written_back) {
    std::vector<int> a(5000), b(5000, 2);
    std::iota(a.begin(), a.end(), 0);
    {
        buffer as(a), bs(b);
        queue.submit([&](handler &h) {
            accessor in(as, h, read_only);
            accessor out(bs, h);
            h.parallel_for(a.size(), [=](id<1> i) { out[i] *= in[i]; });
        });
    }
    CHECK(each_is(b, b.size(), [](size_t i) { return 2 * i; }));
}

CASE(three_dimensions) {
    buffer<size_t, 3> ids(range(3, 5, 37));
    queue.submit([&](handler &h) {
        accessor out(ids, h, write_only, no_init);
        h.parallel_for(ids.get_range(),
                       [=](item<3> it) { out[it[0]][it[1]][it[2]] = it.get_linear_id(); });
    });
    CHECK(each_is(host_accessor(ids).get_pointer(), ids.size(), [](size_t i) { return i; }));
}

CASE(sub_buffers) {
    const size_t part = queue.get_device().get_info<info::device::mem_base_addr_align>() / 8;
    std::vector<int> values(4 * part);
    {
        buffer whole(values);
        for (const size_t k : {1, 3}) {
            buffer<int> piece(whole, id(k * part), range(part));
            queue.submit([&](handler &h) {
                accessor out(piece, h);
                h.parallel_for(part, [=](id<1> i) { out[i] = k; });
            });
        }
    }
    CHECK(each_is(values, values.size(), [&](size_t i) { return i / part % 2 ? i / part : 0; }));
}

CASE(ranged_accessors) {
    std::vector<int> grid(12 * 20), block(4 * 5), seen(4 * 5);
    std::iota(block.begin(), block.end(), 1);
    {
        buffer cells(grid.data(), range(12, 20));
        const auto window = [&](handler &h) { return accessor(cells, h, range(4, 5), id(2, 3)); };
        queue.submit([&](handler &h) { h.copy(block.data(), window(h)); });
        queue.submit([&](handler &h) {
            h.parallel_for(range(4, 5), [part = window(h)](id<2> i) { part[i] *= 10; });
        });
        queue.submit([&](handler &h) { h.copy(window(h), seen.data()); });
        queue.submit([&](handler &h) { h.fill(accessor(cells, h, range(1, 2), id(11, 18)), -1); });
    }
    CHECK(each_is(seen, seen.size(), [](size_t i) { return 10 * (i + 1); }));
    CHECK(grid[2 * 20 + 3] == 10 && grid[5 * 20 + 7] == 200 && grid.back() == -1);
    CHECK(std::accumulate(grid.begin(), grid.end(), 0) == 2100 - 2);
}

CASE(copies_and_fills) {
    struct Odd {
        char text[3];
    };
    buffer<double> from(100), to(100);
    buffer<Odd> odd(7);
    queue.submit([&](handler &h) { h.fill(accessor(from, h, write_only), 2.5); });
    queue.submit([&](handler &h) { h.fill(accessor(odd, h, write_only), Odd{"ab"}); });
    queue.submit(
        [&](handler &h) { h.copy(accessor(from, h, read_only), accessor(to, h, write_only)); });
    CHECK(each_is(host_accessor(to), 100, [](size_t) { return 2.5; }));
    CHECK(std::string(host_accessor(odd)[6].text) == "ab");
}

CASE(reinterpreted) {
    buffer<uint32_t> words(16);
    auto bytes = words.reinterpret<uint8_t>();
    queue.submit([&](handler &h) {
        h.parallel_for(64, [out = accessor(bytes, h)](id<1> i) { out[i] = i % 4; });
    });
    CHECK(each_is(host_accessor(words), 16, [](size_t) { return 0x03020100; }));
}

CASE(the_host_s_memory_in_turns) {
    int values[33] = {};
    buffer counts(values + 1, range(32), {property::buffer::use_host_ptr()});
    for (int turn = 0; turn < 3; ++turn) {
        queue.submit([&](handler &h) {
            h.parallel_for(32, [out = accessor(counts, h)](id<1> i) { ++out[i]; });
        });
        for (int &count : host_accessor(counts))
            count *= 2;
    }
    queue.submit([&](handler &h) { h.update_host(accessor(counts, h, read_only)); }).wait();
    CHECK(each_is(values, 33, [](size_t i) { return i == 0 ? 0 : 14; }));
}

CASE(placeholders_and_empty_accessors) {
    buffer<int> one(1), none(0);
    accessor<int, 0> later(one);
    queue.submit([&](handler &h) {
        h.require(later);
        h.single_task([later, empty = accessor(none, h), unset = accessor<int>()] {
            later = 5 + empty.size() + unset.size();
        });
    });
    CHECK(host_accessor(one)[0] == 5);
}

CASE(between_contexts) {
    sycl::queue other(context(queue.get_device()), queue.get_device());
    buffer<int> values(64);
    queue.submit([&](handler &h) { h.fill(accessor(values, h, write_only), 20); });
    other.submit([&](handler &h) {
        h.parallel_for(64, [out = accessor(values, h)](id<1> i) { ++out[i]; });
    });
    queue.submit([&](handler &h) {
        h.parallel_for(64, [out = accessor(values, h)](id<1> i) { out[i] *= 2; });
    });
    CHECK(each_is(host_accessor(values), 64, [](size_t) { return 42; }));
}
