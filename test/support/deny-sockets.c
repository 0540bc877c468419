// Runs a command under a seccomp filter that denies the socket calls that Codex's Linux sandbox does, sendmsg too,
// and new namespaces.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DENY(call) \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)

int main(int count, char **words) {
  struct sock_filter rules[] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    DENY(accept), DENY(accept4), DENY(bind), DENY(connect), DENY(listen), DENY(shutdown),
    DENY(getpeername), DENY(getsockname), DENY(getsockopt), DENY(setsockopt),
    DENY(recvmmsg), DENY(sendmmsg), DENY(sendmsg), DENY(sendto),
    DENY(io_uring_setup), DENY(ptrace), DENY(unshare),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  if (count > 1 && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
    execvp(words[1], words + 1);
  perror("deny-sockets");
  return 125;
}
