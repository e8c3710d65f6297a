import subprocess

from tests.agents.rig.sandbox import isolated


def test_a_sandboxed_command_has_only_loopback_and_there_only_the_ports_it_was_given(make_service):
    given, other = (make_service().url.rpartition(":")[2] for _ in range(2))

    with isolated([int(given)]) as prefix:

        def run(script):
            return subprocess.run([*prefix, "sh", "-c", script], capture_output=True, text=True).stdout

        request = "printf 'GET / HTTP/1.0\\r\\n\\r\\n' | socat -t 60 - TCP:127.0.0.1:{}"
        assert "404" in run(request.format(given))
        assert run(request.format(other)) == ""
        assert run("tail -n +2 /proc/net/route") == ""
