"""Runs a command in network and process namespaces of its own. Linux only; it needs `ip` and `socat`.

The command can reach nothing but the given ports of this machine's loopback, each relayed through a Unix
socket, and nothing that it starts outlives it.
"""

import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager

_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


@contextmanager
def isolated(ports):
    """Gives the words to put before a command."""
    socat, ip = shutil.which("socat"), shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin")
    assert socat, "Install socat."
    assert ip, "Install iproute2."
    with ExitStack() as stack:
        sockets = stack.enter_context(tempfile.TemporaryDirectory(prefix="stoat-relay-"))
        script = [f"{ip} link set lo up"]
        for port in ports:
            outside = [socat, f"UNIX-LISTEN:{sockets}/{port},fork", f"TCP:127.0.0.1:{port},nodelay"]
            stack.callback(stack.enter_context(subprocess.Popen(outside)).terminate)
            script += [
                f"{socat} TCP-LISTEN:{port},fork,nodelay UNIX:{sockets}/{port} >/dev/null 2>&1 &",
                f"until [ -S {sockets}/{port} ] && grep -q :{port:04X} /proc/net/tcp; do sleep 0.02; done",
            ]
        yield [*_UNSHARE, "sh", "-ec", "\n".join([*script, '"$@"']), "sh"]
