#include "inspection.h"

#include <string.h>

#include <mutex>

#include "launch.h"
#include "settings.h"

namespace texunit {
namespace {

constexpr size_t most_explained = 8;  // of one thread's fetches on the line

// Of the first launch in which a wanted thread reaches the line, and of the lowest such thread.
struct Explaining {
    const std::string file = settings().text("explain_file");
    const int line = atoi(settings().text("explain_line").c_str());
    const std::vector<size_t> block = Reply::numbers_in(settings().text("explain_block")),
                              thread = Reply::numbers_in(settings().text("explain_thread"));

    std::mutex mutex;
    uint64_t lowest = UINT64_MAX;
    size_t fetches = 0;
    std::string text;
    bool is_done = false;

    static bool matches(const std::vector<size_t>& wanted, uint3 index) {
        return wanted.empty() || (wanted[0] == index.x && wanted[1] == index.y && wanted[2] == index.z);
    }

    // Either path may have more folders in front.
    bool is_file(std::string_view path) const {
        const auto ends = [](std::string_view whole, std::string_view end) {
            return whole.size() > end.size() && whole[whole.size() - end.size() - 1] == '/' &&
                   whole.substr(whole.size() - end.size()) == end;
        };
        return path == file || ends(path, file) || ends(file, path);
    }
};

__attribute__((destructor)) void say_if_nothing_was_explained() {
    if (!is_explaining()) return;
    const Explaining& wanted = lasting<Explaining>();
    fprintf(stderr,
            "%s:%d: note: nothing was explained: no %s reached a texture or surface call that starts on this line\n",
            wanted.file.c_str(), wanted.line, wanted.block.empty() && wanted.thread.empty() ? "thread" : "such thread");
}

}  // namespace

bool is_explaining() {
    static const bool is_asked = !settings().text("explain_file").empty();
    return is_asked && !lasting<Explaining>().is_done;
}

void offer_to_explain(const Routine& routine, const Word* inputs, Site site) {
    Explaining& wanted = lasting<Explaining>();
    if (site.line != wanted.line || !wanted.is_file(site.file) || !wanted.matches(wanted.block, blockIdx) ||
        !wanted.matches(wanted.thread, threadIdx))
        return;
    const std::lock_guard lock(wanted.mutex);
    if (rank_in_grid() > wanted.lowest) return;
    if (std::exchange(wanted.lowest, rank_in_grid()) != wanted.lowest) wanted.fetches = 0, wanted.text = "";
    if (++wanted.fetches > most_explained) return;
    std::string words;
    for (size_t index = 0; index < routine.reply.number("inputs"); index++) words += format(" %u", inputs[index]);
    const Reply reply =
        ask(entry("ask", "explanation") + routine.request + entry("inputs", words), routine.object.texels);
    for (const Note& note : {routine.arguments(inputs, site), running_thread()})
        wanted.text += format("%s:%d: note: %s\n", note.site.file, note.site.line, note.text.c_str());
    wanted.text += reply.text("text") + "\n";
}

void print_explanations() {
    if (!is_explaining()) return;
    Explaining& wanted = lasting<Explaining>();
    if (!wanted.fetches) return;
    wanted.is_done = true;
    fflush(stdout);
    fputs(wanted.text.c_str(), stderr);
    if (wanted.fetches > most_explained)
        fprintf(stderr, "%s:%d: note: the thread made %zu more fetches here\n", wanted.file.c_str(), wanted.line,
                wanted.fetches - most_explained);
}

void dump(Object& object, uint64_t launch) {
    static const std::string* const folder = new std::string(settings().text("dump"));
    if (folder->empty() || !object.texture) return;
    const size_t digest = std::hash<std::string_view>()(object.texels);
    if (std::exchange(object.dumped, digest) == digest) return;
    const std::string names = entry("folder", *folder) + entry("launch", format("%zu", size_t(launch))) +
                              entry("kernel", running_kernel->name) +
                              entry("number", format("%td", object.slot - slots + 1));
    const Reply reply = ask(entry("ask", "dump") + object.description + names, object.texels);
    fprintf(stderr, "%s:%d: note: %s\n", object.slot->created.file, object.slot->created.line,
            reply.text("text").c_str());
}

}  // namespace texunit
