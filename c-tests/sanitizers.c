/* Linked into every test under WEBNN_SANITIZE. */

/* Drivers stay loaded. Otherwise what their static variables point to would count as leaked, and a report
 * could not name their functions. */
int dlclose(void *library) {
    (void)library;
    return 0;
}

/* Each of these loses memory of its own although every Vulkan object is destroyed, which the validation layer
 * and vulkan-faults check. Stacks end inside them, so nothing of the library's is hidden. */
const char *__lsan_default_suppressions(void) {
    return "leak:libVkLayer_khronos_validation\nleak:libvulkan_lvp\nleak:libLLVM\n";
}
