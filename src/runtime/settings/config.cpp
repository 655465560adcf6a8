#include "runtime/settings/config.h"

#include "runtime/settings/toml.h"
#include "support/error.h"
#include "support/file.h"
#include "support/settings.h"

#include <filesystem>
#include <ranges>

namespace pinion::runtime {
namespace {

constexpr int64_t format_version = 1;
constexpr size_t max_size = 1 << 20;
constexpr int max_bad_lines = 32;
constexpr std::string_view dropped_table = "dropped at line ";

// Parses one settings text. Each problem goes to `notify`, with its origin and line.
class Reader {
public:
    Reader(const std::string &origin, const Notify &notify) : origin_(origin), notify_(notify) {}

    // toml++ stops at the first error. So the bad line is dropped and the text parsed again, and
    // one mistake does not cost the user the whole file.
    toml::table parse(std::string text) const {
        for (int bad_lines = 0; bad_lines < max_bad_lines; ++bad_lines) {
            try {
                return toml::parse(text);
            } catch (const toml::parse_error &error) {
                if (!drop_line(text, error.source().begin.line, error.description()))
                    break;
            }
        }
        notify_(format("{}: it is too far from TOML, so none of it is used", origin_));
        return {};
    }

    bool has_our_version(const toml::table &root) const {
        const toml::node *version = root.get("version");
        if (!version || version->value_exact<int64_t>() == format_version)
            return true;
        const bool is_later = version->value_exact<int64_t>() > format_version;
        complain(*version, "version is {}, but must be {}{}", in_toml(*version), format_version,
                 is_later ? "; none of the file is used" : "");
        return !is_later;
    }

    /// Calls `visit` for each key of `node`, or complains that it is not a table.
    template <class Visit>
    void for_each(const toml::node &node, std::string_view name, Visit visit) const {
        if (!node.is_table())
            return complain(node, "{} must be a table, with a line [{}] above its keys", name,
                            name);
        for (const auto &[key, value] : *node.as_table())
            if (!key.str().starts_with(dropped_table))
                visit(std::string(key.str()), value);
    }

    Settings::Entries entries_in(const toml::node &table, std::string_view name) const {
        Settings::Entries entries;
        for_each(table, name, [&](const std::string &key, const toml::node &node) {
            if (std::optional<Settings::Value> value = value_of(key, node))
                entries[key] = {std::move(*value), source_of(node)};
        });
        return entries;
    }

    std::string source_of(const toml::node &node) const {
        return format("{}:{}", origin_, node.source().begin.line);
    }

    template <class... Args>
    void complain(const toml::node &node, fmt::format_string<Args...> pattern,
                  Args &&...arguments) const {
        notify_(format("{}: {}", source_of(node),
                       format_erased(pattern, fmt::make_format_args(arguments...))));
    }

private:
    // Blanks a line, and returns false if it was blank already. A bad header becomes that of a
    // dummy table, so that its keys do not pass to the table before it.
    bool drop_line(std::string &text, size_t number, std::string_view cause) const {
        size_t start = 0;
        for (size_t line = 1; line < number && start < text.size(); ++line)
            start = std::min(text.find('\n', start), text.size() - 1) + 1;
        const size_t size = std::min(text.find('\n', start), text.size()) - start;
        const std::string line(trimmed(std::string_view(text).substr(start, size)));
        const bool is_header = line.starts_with('[');
        notify_(format("{}:{}: {:?} is ignored{}: {}", origin_, number, line.substr(0, 80),
                       is_header ? ", with the keys under it" : "", cause));
        text.replace(start, size, is_header ? format("['{}{}']", dropped_table, number) : "");
        return !line.empty();
    }

    std::optional<Settings::Value> value_of(const std::string &key, const toml::node &node) const {
        const auto field = std::ranges::find(setting_fields(), key, &SettingField::name);
        if (field == setting_fields().end()) {
            std::vector<std::string> names;
            for (const SettingField &known : setting_fields())
                names.emplace_back(known.name);
            complain(node, "{:?} is no setting; there are {}", key, join(names, ", "));
        } else if (std::holds_alternative<bool>(field->by_default)) {
            if (const auto flag = node.value_exact<bool>())
                return *flag;
            complain(node, "{} is {}, but must be true or false", key, in_toml(node));
        } else if (std::holds_alternative<std::string>(field->by_default)) {
            if (const auto text = node.value_exact<std::string>(); text && !has_null(*text))
                return *text;
            complain(node, "{} is {}, but must be text in quotes", key, in_toml(node));
        } else {
            if (const auto number = node.is_boolean() ? std::nullopt : node.value<uint32_t>();
                number && *number >= field->least && *number <= field->most)
                return *number;
            complain(node, "{} is {}, but must be a whole number from {} to {}", key, in_toml(node),
                     field->least, field->most);
        }
        return std::nullopt;
    }

    static bool has_null(std::string_view text) { return text.find('\0') != std::string::npos; }

    const std::string &origin_;
    const Notify &notify_;
};

} // namespace

std::string Config::default_path() {
    const std::string folder = xdg_folder("XDG_CONFIG_HOME", ".config");
    return setting("PINION_CONFIG").value_or(folder.empty() ? "" : folder + "/config.toml");
}

void Config::read_text(std::string_view text, const std::string &origin, const Notify &notify) {
    if (text.size() > max_size)
        return notify(format("{}: none of it is used: it has {} bytes, over the limit of {}",
                             origin, text.size(), max_size));
    if (text.find('\0') != std::string_view::npos)
        return notify(format("{}: it is not UTF-8 text, so none of it is used; "
                             "if it is UTF-16, save it again as UTF-8",
                             origin));
    const Reader reader(origin, notify);
    const toml::table root = reader.parse(std::string(without_byte_order_mark(text)));
    if (!reader.has_our_version(root))
        return;
    Layer &layer = layers_.emplace_back();
    const auto read_device = [&](const std::string &identity, const toml::node &node) {
        layer.devices[identity] = reader.entries_in(node, format("device.{:?}", identity));
    };
    const auto read_list = [&](const std::string &name, const toml::node &node) {
        if (const auto list = node.value_exact<std::string>())
            lists_[name] = {*list, reader.source_of(node)};
        else
            reader.complain(node, "list {} is {}, but must be text in quotes", name, in_toml(node));
    };
    reader.for_each(root, "", [&](const std::string &key, const toml::node &node) {
        if (key == "defaults")
            layer.defaults = reader.entries_in(node, key);
        else if (key == "device")
            reader.for_each(node, key, read_device);
        else if (key == "lists")
            reader.for_each(node, key, read_list);
        else if (key != "version")
            reader.complain(node, "{:?} is not under [defaults], [device.IDENTITY] or [lists]",
                            key);
    });
}

void Config::read_file(const std::string &path, bool is_required, const Notify &notify) {
    std::error_code error;
    if (path.empty() || (!is_required && !std::filesystem::exists(path, error)))
        return;
    std::string text;
    try {
        text = File::open(path).contents(max_size);
    } catch (const Error &failure) {
        return notify(format("{}: none of it is used: {}", path, failure.what()));
    }
    read_text(text, path, notify);
}

Settings::Entries Config::entries_for(const std::vector<std::string> &identities) const {
    Settings::Entries entries;
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
        for (const std::string &identity : identities)
            if (const auto own = layer->devices.find(identity); own != layer->devices.end())
                entries.insert(own->second.begin(), own->second.end());
        entries.insert(layer->defaults.begin(), layer->defaults.end());
    }
    return entries;
}

} // namespace pinion::runtime
