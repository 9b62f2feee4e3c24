"""A wheel's platform tag: the processor and the oldest system that its binary says it needs."""

import re
import struct

ELF_MACHINES = {62: "x86_64", 183: "aarch64"}
MACH_O_PROCESSORS = {0x0100_0007: "x86_64", 0x0100_000C: "arm64"}
PE_MACHINES = {0x8664: "amd64", 0xAA64: "arm64"}
# The load commands LC_VERSION_MIN_MACOSX and LC_BUILD_VERSION, with where each has the version.
MACOS_VERSION_OFFSETS = {0x24: 8, 0x32: 12}
# Installers know no older tag for ARM64.
OLDEST_GLIBC_MINOR = 17


class UnknownPlatformError(Exception):
    """A guessed tag would let the wheel be installed where it cannot run."""


def platform_tag(binary: bytes) -> str:
    if binary.startswith(b"\x7fELF"):
        return linux_tag(binary)
    if binary.startswith(b"\xcf\xfa\xed\xfe"):
        return macos_tag(binary)
    if binary.startswith(b"MZ"):
        [header] = struct.unpack_from("<I", binary, 0x3C)
        return f"win_{processor(PE_MACHINES, *struct.unpack_from('<H', binary, header + 4))}"
    raise UnknownPlatformError("it is no program for Linux, macOS or Windows")


def linux_tag(binary: bytes) -> str:
    # The names of the symbol versions that it links to.
    minors = [int(it) for it in re.findall(rb"\0GLIBC_2\.(\d+)", binary)]
    if not minors:
        raise UnknownPlatformError("it is not linked to glibc")
    machine = processor(ELF_MACHINES, *struct.unpack_from("<H", binary, 18))
    return f"manylinux_2_{max(OLDEST_GLIBC_MINOR, *minors)}_{machine}"


def macos_tag(binary: bytes) -> str:
    machine, _, _, command_count = struct.unpack_from("<4I", binary, 4)
    start = 32
    for _ in range(command_count):
        command, size = struct.unpack_from("<2I", binary, start)
        if offset := MACOS_VERSION_OFFSETS.get(command):
            _, minor, major = struct.unpack_from("<BBH", binary, start + offset)
            # From macOS 11 on, installers know only whole versions.
            if major >= 11 and minor > 0:
                major, minor = major + 1, 0
            return f"macosx_{major}_{minor}_{processor(MACH_O_PROCESSORS, machine)}"
        start += size
    raise UnknownPlatformError("it names no version of macOS")


def processor(names: dict[int, str], code: int) -> str:
    if code not in names:
        raise UnknownPlatformError(f"its processor, {code:#x}, is not known")
    return names[code]
