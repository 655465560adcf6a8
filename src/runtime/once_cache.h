// A thread-safe LRU cache in which each value is computed once, however many threads ask for it.
#pragma once

#include <functional>
#include <future>
#include <list>
#include <string>
#include <unordered_map>

namespace pinion::runtime {

/// Keeps the `limit` most recently used values. One that a caller still holds is never evicted.
template <class Value>
class OnceCache {
public:
    explicit OnceCache(size_t limit) : limit_(limit) {}

    /// The first thread to miss runs `make`, outside the lock. Threads that ask meanwhile wait, and
    /// share its result or its exception. An exception is not cached.
    template <class Make>
    std::shared_ptr<Value> get(const std::string &key, Make make) {
        return get(key, make, [](const Value & /*value*/) { return true; });
    }

    /// As above, but a cached value that `is_current` rejects is made again. Callers who hold the
    /// stale value keep it.
    template <class Make, class IsCurrent>
    std::shared_ptr<Value> get(const std::string &key, Make make, IsCurrent is_current) {
        std::shared_ptr<Value> stale;
        std::unique_lock lock(mutex_);
        if (const Result result = use(key); result.valid()) {
            lock.unlock();
            if (is_current(*result.get()))
                return result.get();
            stale = result.get();
            lock.lock();
            drop(key, stale);
        }
        // An entry that is here now was begun by another thread during this call, so it is current.
        if (const Result result = use(key); result.valid()) {
            lock.unlock();
            return result.get();
        }
        std::promise<std::shared_ptr<Value>> promise;
        Entries added{{key, promise.get_future().share()}};
        const auto entry = added.begin();
        const Result result = entry->result;
        index_.emplace(entry->key, entry);
        entries_.splice(entries_.end(), added);
        const Entries evicted = evict();
        lock.unlock();

        try {
            std::shared_ptr<Value> value = make();
            promise.set_value(value);
            return value;
        } catch (...) {
            lock.lock();
            index_.erase(entry->key);
            entries_.erase(entry);
            promise.set_exception(std::current_exception());
            throw;
        }
    }

private:
    using Result = std::shared_future<std::shared_ptr<Value>>;
    struct Entry {
        std::string key;
        Result result;
    };
    using Entries = std::list<Entry>;

    static bool is_ready(const Result &result) {
        return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }

    // Marks an entry as the most recently used. The future is not valid() if there is none.
    Result use(const std::string &key) {
        const auto found = index_.find(key);
        if (found == index_.end())
            return {};
        entries_.splice(entries_.end(), entries_, found->second);
        return found->second->result;
    }

    void drop(const std::string &key, const std::shared_ptr<Value> &value) {
        if (const Result result = use(key);
            result.valid() && is_ready(result) && result.get() == value) {
            index_.erase(key);
            entries_.pop_back();
        }
    }

    // Eviction looks at only the oldest few entries, so that a miss takes constant time. The caller
    // destroys the evicted ones after it has released the lock.
    Entries evict() {
        Entries evicted;
        for (int tries = 0; tries < 4 && entries_.size() > limit_; ++tries) {
            const Result &oldest = entries_.front().result;
            const bool is_idle = is_ready(oldest) && oldest.get().use_count() <= 1;
            if (is_idle)
                index_.erase(entries_.front().key);
            Entries &destination = is_idle ? evicted : entries_;
            destination.splice(destination.end(), entries_, entries_.begin());
        }
        return evicted;
    }

    size_t limit_;
    std::mutex mutex_;
    Entries entries_; // least recently used first
    std::unordered_map<std::string_view, typename Entries::iterator> index_;
};

} // namespace pinion::runtime
