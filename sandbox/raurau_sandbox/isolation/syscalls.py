"""The system calls that a jailed bot may make. Every other one fails with EPERM.

Landlock guards the contents of files and little else. The calls left out here keep a bot
from the network, other processes, files' modes and times, and memory that its limit would not
count (memfd, System V and POSIX IPC, io_uring).
"""

import errno
import fcntl
import os
import resource
import socket
import tempfile
import termios
from collections.abc import Iterator

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, Arg

_ALWAYS = """
    read readv pread64 preadv write writev lseek close close_range dup dup2 dup3
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir
    brk mmap munmap mremap mprotect madvise
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall alarm setitimer getitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo
    select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    recvfrom sendto getsockname
"""

# The rest of fcntl can lock shared files, grow pipes and send signals.
_FCNTL = ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL")
_IOCTL = ("FIOCLEX", "FIONCLEX", "FIONBIO", "TCGETS")

# On ARM, wasmtime needs these after compiling: to sync this process's cores, to register for that,
# and the barrier for all processes, on which it falls back. That one only makes the caller wait.
_MEMBARRIER = (32, 64, 1)
_CLONE_VM, _CLONE_FILES, _CLONE_THREAD, _CLONE_NAMESPACES = 0x100, 0x400, 0x10000, 0x7E020000
_THREAD = _CLONE_VM | _CLONE_FILES | _CLONE_THREAD


def _allowed() -> Iterator[tuple[str, list[Arg]]]:
    for name in _ALWAYS.split():
        yield name, []
    for name in _FCNTL:
        yield "fcntl", [Arg(1, EQ, getattr(fcntl, name))]
    for name in _IOCTL:
        yield "ioctl", [Arg(1, EQ, getattr(termios, name))]
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        yield name, [Arg(flags, MASKED_EQ, os.O_TRUNC, 0)]
        for mode in (os.O_WRONLY, os.O_RDWR):
            yield name, [Arg(flags, MASKED_EQ, os.O_ACCMODE, mode)]
    yield "clone", [Arg(0, MASKED_EQ, _THREAD | _CLONE_NAMESPACES, _THREAD)]
    for command in _MEMBARRIER:
        yield "membarrier", [Arg(0, EQ, command)]
    # asyncio needs a pair. A stream cannot be pointed at another address, as a datagram could.
    yield "socketpair", [Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)]
    # It may read its own limits, and set only the stack's. A CPU limit would let it have itself
    # killed, which counts as an outage.
    yield "prlimit64", [Arg(0, EQ, 0), Arg(2, EQ, 0)]
    yield "prlimit64", [Arg(0, EQ, 0), Arg(1, EQ, resource.RLIMIT_STACK)]


def compile_filter() -> bytes:
    """The filter as a BPF program for this machine. A call in another ABI kills the process."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)
    # A filter cannot see clone3's flags. This answer makes the C library fall back to clone.
    actions = [(seccomp.ERRNO(errno.ENOSYS), "clone3", list[Arg]())]
    actions += [(seccomp.ALLOW, name, arguments) for name, arguments in _allowed()]
    for action, name, arguments in actions:
        # Negative for a call that this architecture lacks, as aarch64 lacks open and poll.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *arguments)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
