#include "machine/host.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The names of the symbols that a loaded object offers or needs. */
struct names {
    const char *text;
    size_t size;
};

/* The loader turns a table's offset into its address, unless the segment is read-only. */
static struct names names_in(const ElfW(Dyn) * entry, ElfW(Addr) base)
{
    ElfW(Addr) address = 0;
    size_t size = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            address = entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0);
        if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    return (struct names){(const char *)address, size}; /* NOLINT(performance-no-int-to-ptr) */
}

static bool mentions(struct names names, const char *text)
{
    return names.text && memmem(names.text, names.size, text, strlen(text));
}

/* GCC's entry to a parallel region, and that of Clang and Intel's compilers. */
static bool has_regions(struct names names)
{
    return mentions(names, "GOMP_parallel") || mentions(names, "__kmpc_fork_call");
}

static bool runs_between_calls(struct names names, const char *path)
{
    return !*path || mentions(names, "librsb-gpu") || mentions(names, "ddot");
}

static int inspect(struct dl_phdr_info *object, __attribute__((unused)) size_t size,
                   __attribute__((unused)) void *context)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        ElfW(Addr) address = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        struct names names = names_in((const ElfW(Dyn) *)address, object->dlpi_addr);
        return address != (ElfW(Addr))_DYNAMIC && has_regions(names) &&
               runs_between_calls(names, object->dlpi_name);
    }
    return false;
}

bool host_uses_openmp(void)
{
    return dl_iterate_phdr(inspect, NULL);
}

/* The ninth field of the status line has the kernel's flags; the second may hold any character. */
bool host_was_forked(void)
{
    enum { FORKED_WITHOUT_EXEC = 0x40, FIELDS_AFTER_NAME = 7 };
    char line[256] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return false;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    const char *field = strrchr(line, ')');
    for (int n = 0; field && n < FIELDS_AFTER_NAME; n++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC;
}
