/* The few symbols that Microsoft's static start-up objects give a program of Rust's MSVC target. For tests
 * only. */
#include <windows.h>

#define IN_SECTION(name) __attribute__((section(name), used))

typedef void (*Constructor)(void);

/* The linker sorts these sections by name, so each pair surrounds what Rust puts between them. */
IN_SECTION(".CRT$XCA") const Constructor first_constructor = 0;
IN_SECTION(".CRT$XCZ") const Constructor last_constructor = 0;
IN_SECTION(".CRT$XLA") const PIMAGE_TLS_CALLBACK before_tls_callbacks = 0;
IN_SECTION(".CRT$XLZ") const PIMAGE_TLS_CALLBACK after_tls_callbacks = 0;
IN_SECTION(".tls") char tls_start = 0;
IN_SECTION(".tls$ZZZ") char tls_end = 0;

ULONG _tls_index;
int _fltused;
const IMAGE_TLS_DIRECTORY64 _tls_used = {.StartAddressOfRawData = (ULONGLONG)&tls_start,
                                         .EndAddressOfRawData = (ULONGLONG)&tls_end,
                                         .AddressOfIndex = (ULONGLONG)&_tls_index,
                                         .AddressOfCallBacks = (ULONGLONG)(&before_tls_callbacks + 1)};
/* A panic names it, and nothing calls through it. */
void *type_info_vtable[1];

static void construct(void) {
    for (const Constructor *volatile next = &first_constructor; next < &last_constructor; next++) {
        if (*next) (*next)();
    }
}

/* Under its own name, GCC would take it for C's. Rust asks Windows for the arguments. */
int rust_main(int count, char **arguments) __asm__("main");

/* Stands for `main` in a DLL. */
int no_main(void) {
    return 1;
}

void mainCRTStartup(void) {
    construct();
    ExitProcess(rust_main(0, NULL));
}

BOOL _DllMainCRTStartup(HINSTANCE module, DWORD reason, void *reserved) {
    (void)module, (void)reserved;
    if (reason == DLL_PROCESS_ATTACH) construct();
    return TRUE;
}

/* Touches each page of a large stack frame, whose size is in rax. */
__asm__(".globl __chkstk\n"
        "__chkstk: push %rcx; push %rax; lea 24(%rsp), %rcx\n"
        "1: cmp $4096, %rax; jb 2f; sub $4096, %rcx; test %al, (%rcx); sub $4096, %rax; jmp 1b\n"
        "2: sub %rax, %rcx; test %al, (%rcx); pop %rax; pop %rcx; ret");
