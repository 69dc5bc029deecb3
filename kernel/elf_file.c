#include "elf_file.h"

#include "error.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

static bool lies_within(orr_elf file, uint64_t offset, uint64_t length)
{
    return offset <= file.size && length <= file.size - offset;
}

/* Nothing in the file is trusted to be aligned. What lies beyond its end reads as zero. */
static bool read_at(orr_elf file, uint64_t offset, void *into, size_t bytes)
{
    const bool is_there = lies_within(file, offset, bytes);
    if (is_there)
        memcpy(into, file.bytes + offset, bytes);
    else
        memset(into, 0, bytes);
    return is_there;
}

static Elf64_Ehdr header_of(orr_elf file)
{
    Elf64_Ehdr header;
    read_at(file, 0, &header, sizeof header);
    return header;
}

static bool read_segment(orr_elf file, uint64_t index, Elf64_Phdr *segment)
{
    const Elf64_Ehdr header = header_of(file);
    return read_at(file, header.e_phoff + index * header.e_phentsize, segment, sizeof *segment);
}

static bool read_section(orr_elf file, uint64_t index, Elf64_Shdr *section)
{
    const Elf64_Ehdr header = header_of(file);
    return read_at(file, header.e_shoff + index * header.e_shentsize, section, sizeof *section);
}

/* Whether the file holds every segment and section that its headers promise. */
static bool is_complete(orr_elf file)
{
    for (uint64_t i = 0; i < header_of(file).e_phnum; i++) {
        Elf64_Phdr segment;
        if (!read_segment(file, i, &segment) ||
            !lies_within(file, segment.p_offset, segment.p_filesz))
            return false;
    }
    for (uint64_t i = 0; i < header_of(file).e_shnum; i++) {
        Elf64_Shdr section;
        if (!read_section(file, i, &section))
            return false;
        /* A linker may size the file first, and fill it in afterwards. */
        const bool is_unwritten = i > 0 && section.sh_type == SHT_NULL;
        if (is_unwritten || (section.sh_type != SHT_NOBITS &&
                             !lies_within(file, section.sh_offset, section.sh_size)))
            return false;
    }
    return true;
}

static bool is_for_this_processor(const Elf64_Ehdr *header)
{
    Dl_info own;
    return !dladdr(ELFMAG, &own) || /* any address in the kernel's own image will do */
           ((const Elf64_Ehdr *)own.dli_fbase)->e_machine == header->e_machine;
}

/* dlopen dies of SIGBUS on a file that is cut short, loads one that is cut near its end, and says
 * that one for another processor does not exist. */
orr_status orr_elf_check(orr_elf file)
{
    const Elf64_Ehdr header = header_of(file);
    const bool has_header = file.size >= sizeof header;
    if (file.size && memcmp(file.bytes, ELFMAG, file.size < SELFMAG ? file.size : SELFMAG) != 0)
        return ORR_FAIL(ORR_INVALID, "it is not a plugin: it is no ELF shared object");
    if (has_header && (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_DYN))
        return ORR_FAIL(ORR_INVALID, "it is not a plugin: it is no 64-bit shared object; build it "
                                     "with -shared -fPIC");
    if (has_header && !is_for_this_processor(&header))
        return ORR_FAIL(ORR_INVALID, "it was built for another kind of processor; rebuild it here");
    if (!has_header || !is_complete(file))
        return ORR_FAIL(ORR_INVALID,
                        "the file is cut short, at %zu bytes; is it still being built?", file.size);
    return ORR_OK;
}

/* The segment of that type that ends last; or an empty one. */
static Elf64_Phdr last_segment(orr_elf file, uint32_t type)
{
    Elf64_Phdr last = {0};
    for (uint64_t i = 0; i < header_of(file).e_phnum; i++) {
        Elf64_Phdr segment;
        if (read_segment(file, i, &segment) && segment.p_type == type)
            last = segment;
    }
    return last;
}

size_t orr_elf_extent(orr_elf file)
{
    const Elf64_Phdr last = last_segment(file, PT_LOAD);
    return last.p_vaddr + last.p_memsz;
}

/* A constant that holds pointers is in a writable section, which the loader then seals. */
static bool is_variable(orr_elf file, const Elf64_Sym *symbol, const Elf64_Phdr *sealed)
{
    const int type = ELF64_ST_TYPE(symbol->st_info);
    Elf64_Shdr home;
    if (symbol->st_size == 0 || symbol->st_shndx >= header_of(file).e_shnum ||
        !read_section(file, symbol->st_shndx, &home) || !(home.sh_flags & SHF_WRITE))
        return false;
    return type == STT_TLS ||
           (type == STT_OBJECT && symbol->st_value - sealed->p_vaddr >= sealed->p_memsz);
}

/* The compiler's and its libraries' own. A file-scope compound literal is among them. */
static bool is_toolchains(const char *name)
{
    static const char *const prefixes[] = {"__", ".", "completed.", "DW.ref.", "_ZGV", "_ZStL"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return !name[0];
}

void orr_elf_list_globals(orr_elf file, char *list, size_t room)
{
    const Elf64_Phdr sealed = last_segment(file, PT_GNU_RELRO);
    Elf64_Shdr symbols = {0};
    Elf64_Shdr names = {0};
    for (uint64_t i = 0; i < header_of(file).e_shnum && symbols.sh_type != SHT_SYMTAB; i++)
        read_section(file, i, &symbols);
    read_section(file, symbols.sh_link, &names);

    size_t used = 0;
    bool is_gcovs = false; /* a file's local symbols follow its name */
    list[0] = '\0';
    for (uint64_t at = 0;
         symbols.sh_type == SHT_SYMTAB && sealed.p_memsz && at < symbols.sh_size && used < room;
         at += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        char name[64] = "";
        read_at(file, symbols.sh_offset + at, &symbol, sizeof symbol);
        read_at(file, names.sh_offset + symbol.st_name, name, sizeof name - 1);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE || ELF64_ST_BIND(symbol.st_info) != STB_LOCAL)
            is_gcovs = strcmp(name, "_gcov.o") == 0;
        if (is_variable(file, &symbol, &sealed) && !is_toolchains(name) && !is_gcovs)
            used += (size_t)snprintf(list + used, room - used, "%s%.*s", used ? ", " : "",
                                     (int)strcspn(name, "."), name);
    }
}
