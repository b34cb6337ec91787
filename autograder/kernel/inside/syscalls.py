"""The system calls that reach outside the sandbox without touching a file."""

import errno
import fcntl
import os
import socket

# Calls newer than some libseccomp releases go by number, which is the same on every processor.
_FCHMODAT2, _SETXATTRAT, _REMOVEXATTRAT, _FILE_SETATTR = 452, 463, 466, 469
_F_SETOWN_EX, _FIOSETOWN, _SIOCSPGRP = 15, 0x8901, 0x8902
_INT = 0xFFFFFFFF

_SHARED_WITH_OTHERS = (
    *("io_uring_setup", "add_key", "request_key", "keyctl", "mq_open", "mq_unlink", "ioprio_set"),
    *("shmget", "shmat", "shmctl", "msgget", "msgsnd", "msgrcv", "msgctl"),
    *("semget", "semop", "semtimedop", "semctl", "unshare", "setns", "setpriority"),
)
_SCHEDULING = ("sched_setaffinity", "sched_setscheduler", "sched_setparam", "sched_setattr")
_FILE_METADATA = (
    *("chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat", "utime", "utimes"),
    *("futimesat", "utimensat", "setxattr", "lsetxattr", "fsetxattr", "removexattr"),
    *("lremovexattr", "fremovexattr", _FCHMODAT2, _SETXATTRAT, _REMOVEXATTRAT, _FILE_SETATTR),
)


def available() -> bool:
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return False
    return True


def restrict(landlock_version: int, network: bool, has_mounts: bool) -> None:
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    rules = SyscallFilter(ALLOW)

    def refuse(call: str, *conditions: Arg) -> None:
        rules.add_rule(ERRNO(errno.EPERM), call, *conditions)

    for name in _SHARED_WITH_OTHERS:
        refuse(name)
    refuse("prlimit64", Arg(0, NE, 0))
    refuse("kill", Arg(0, MASKED_EQ, _INT, 0))  # the whole group, which has our own process in it
    # These appear to work, so that ZeroMQ, subprocess and shutil.copy do. Staying in one process
    # group is what lets the grader end everything that the kernel started.
    for call in ("setsid", "setpgid", *_SCHEDULING, *(() if has_mounts else _FILE_METADATA)):
        rules.add_rule(ERRNO(0), call)
    if not network:
        # ZeroMQ aborts on any other error when it lists the network's interfaces.
        rules.add_rule(ERRNO(errno.EOPNOTSUPP), "socket", Arg(0, NE, socket.AF_UNIX))
    if landlock_version < 9 and not network:  # Landlock cannot yet guard Unix sockets
        refuse("connect")
        for name in ("socket", "socketpair"):
            for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
                refuse(name, Arg(1, MASKED_EQ, 0xF, kind))
    if landlock_version < 6:  # nor signals
        for name in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
            refuse(name, Arg(0, NE, os.getpid()))
        refuse("pidfd_send_signal")
        for command in (fcntl.F_SETOWN, _F_SETOWN_EX):
            refuse("fcntl", Arg(1, MASKED_EQ, _INT, command))
        for command in (_FIOSETOWN, _SIOCSPGRP):
            refuse("ioctl", Arg(1, MASKED_EQ, _INT, command))
    rules.load()
