// wnn-conformance: runs WebNN's Web Platform Tests, written as JSON, through webnn.h.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "runner.hpp"
#include "wire.hpp"

namespace fs = std::filesystem;

namespace {

constexpr char usage[] = R"(usage: wnn-conformance [OPTION]... PATH...

Runs the conformance and validation cases in each JSON file, or in a folder and all below it.
Exits with 0 if some case passed and none failed, with 1 otherwise, and with 2 for wrong arguments.

  --baseline             use WebGPU's default limits and no optional feature
  --device-class CLASS   use the schedules for "gpu" or "software", whatever the adapter is
  --fast-paths MODE      "checked" (the default), "trusted" or "off"
  --wire                 run as the client of a server in another process
)";

struct Settings {
    WNNContextRestrictions restrictions = WNN_CONTEXT_RESTRICTIONS_INIT;
    WNNContextFastPaths fastPaths = WNN_CONTEXT_FAST_PATHS_INIT;
    std::vector<fs::path> paths;
    bool wire = false, help = false;
};

WNNFastPathMode fastPathMode(const std::string &name) {
    if (name == "checked") return WNNFastPathMode_Checked;
    if (name == "trusted") return WNNFastPathMode_Trusted;
    if (name == "off") return WNNFastPathMode_Off;
    throw Failure("--fast-paths takes checked, trusted or off");
}

Settings parseArguments(const std::vector<std::string> &arguments) {
    Settings settings;
    for (size_t index = 0; index < arguments.size(); index++) {
        const std::string &argument = arguments[index];
        if (argument == "--help" || argument == "-h") {
            settings.help = true;
        } else if (argument == "--baseline") {
            settings.restrictions.baseline = WNN_TRUE;
        } else if (argument == "--device-class") {
            const std::string name = ++index < arguments.size() ? arguments[index] : "";
            if (name != "gpu" && name != "software") throw Failure("--device-class takes gpu or software");
            settings.restrictions.deviceClass = name == "gpu" ? WNNDeviceClass_GPU : WNNDeviceClass_Software;
        } else if (argument == "--fast-paths") {
            settings.fastPaths.mode = fastPathMode(++index < arguments.size() ? arguments[index] : "");
        } else if (argument == "--wire") {
            settings.wire = true;
        } else if (argument[0] == '-') {
            throw Failure("there is no option " + argument);
        } else {
            settings.paths.emplace_back(argument);
        }
    }
    if (settings.paths.empty() && !settings.help) throw Failure("there is no path");
    return settings;
}

Device openDevice(WNNInstance instance, Settings settings) {
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.nextInChain = &settings.restrictions.chain;
    settings.restrictions.chain.next = &settings.fastPaths.chain;
    // Cases fetch their own errors, and many expect one.
    options.uncapturedErrorCallbackInfo.callback = [](auto...) {};
    const WNNWireTransport transport = settings.wire ? startServer() : WNN_WIRE_TRANSPORT_INIT;
    const auto context = own(settings.wire ? wnnInstanceCreateWireContext(instance, &transport, &options)
                                           : wnnInstanceCreateContext(instance, &options),
                             wnnContextRelease);

    WNNAdapterInfo adapter = WNN_ADAPTER_INFO_INIT;
    WNNLimits limits = WNN_LIMITS_INIT;
    require(wnnContextGetAdapterInfo(context.get(), &adapter));
    require(wnnContextGetLimits(context.get(), &limits));
    std::cout << "adapter: " << text(adapter.name) << ", " << text(adapter.driver) << '\n';
    return {context, limits.maxTensorByteLength};
}

// After the cases, since a path is checked only when one of them needs it.
void printFastPaths(WNNContext context) {
    const std::pair<WNNFastPath, const char *> paths[] = {{WNNFastPath_NativeFloat16, "native float16"},
                                                          {WNNFastPath_MatrixUnits, "matrix units"},
                                                          {WNNFastPath_PackedDot, "packed dot products"}};
    std::string used;
    for (const auto &[path, name] : paths) {
        WNNFastPathInfo info = WNN_FAST_PATH_INFO_INIT;
        require(wnnContextGetFastPathInfo(context, path, &info));
        if (info.state == WNNFastPathState_InUse) used += (used.empty() ? "" : ", ") + std::string(name);
    }
    std::cout << "fast paths in use: " << (used.empty() ? "none" : used) << '\n';
}

class Tally {
  public:
    explicit Tally(Device device) : device(std::move(device)) {}

    void runPath(const fs::path &path) {
        attempt(path.string(), [&] {
            if (!fs::is_directory(path)) return runFile(path, true);
            std::vector<fs::path> files;
            for (const auto &entry : fs::recursive_directory_iterator(path)) {
                if (!entry.is_directory() && entry.path().extension() == ".json")
                    files.push_back(entry.path());
            }
            std::sort(files.begin(), files.end());
            for (const fs::path &file : files) attempt(file.string(), [&] { runFile(file, false); });
        });
    }

    bool report() const {
        printFastPaths(device.context.get());
        std::cout << passed << " passed, " << failed << " failed, " << skipped << " skipped" << std::endl;
        return passed > 0 && failed == 0;
    }

  private:
    // A folder may hold other JSON, such as a list of the operators, but a file that is `named` may not.
    void runFile(const fs::path &path, bool named) {
        std::ifstream stream(path, std::ios::binary);
        if (!stream) throw Failure("cannot open it");
        const Json cases = Json::parse(stream);
        if (!cases.is_array()) {
            if (named) throw Failure("it is no array of cases");
            return;
        }
        for (const Json &testCase : cases) {
            const std::string name =
                testCase.contains("name") ? testCase["name"].dump() : "a case with no name";
            attempt(path.string() + ": " + name, [&] {
                (testCase.contains("graph") ? runConformanceCase : runValidationCase)(device, testCase);
                passed++;
            });
        }
    }

    template <class Action> void attempt(const std::string &what, Action action) {
        try {
            action();
        } catch (const Skip &skip) {
            skipped++;
            std::cout << "SKIP " << what << ": " << skip.what() << std::endl;
        } catch (const std::exception &failure) {
            failed++;
            std::cout << "FAIL " << what << ": " << failure.what() << std::endl;
        }
    }

    Device device;
    size_t passed = 0, failed = 0, skipped = 0;
};

} // namespace

int main(int argc, char **argv) {
    Settings settings;
    try {
        settings = parseArguments({argv + 1, argv + argc});
    } catch (const Failure &failure) {
        std::cerr << "wnn-conformance: " << failure.what() << "\n\n" << usage;
        return 2;
    }
    if (settings.help) {
        std::cout << usage;
        return 0;
    }
    try {
        const auto instance = own(wnnCreateInstance(nullptr), wnnInstanceRelease);
        Tally tally(openDevice(instance.get(), settings));
        for (const fs::path &path : settings.paths) tally.runPath(path);
        return tally.report() ? 0 : 1;
    } catch (const Failure &failure) {
        std::cerr << "wnn-conformance: " << failure.what() << '\n';
        return 1;
    }
}
