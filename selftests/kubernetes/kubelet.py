# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Stands in for the kubelets, the pod network and cluster DNS of check.sh.

Each pod that the scheduler has bound runs in namespaces, as its spec says. Its probes
decide its status, from which the real controllers make the services' addresses.
"""

import base64
import http.client
import itertools
import json
import re
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Object = dict[str, Any]

TOP = Path(sys.argv[1])
NAMES = TOP / "names"
SERIAL = itertools.count(2)


@dataclass
class Pod:
    address: str
    process: "subprocess.Popen[bytes]"
    reported: tuple[str, bool] = ("Pending", False)


def run(*command: str, given: str = "") -> str:
    return subprocess.check_output(command, input=given, text=True, timeout=300)


def kubectl(of: Object, verb: str, *arguments: str) -> str:
    return run("kubectl", "-n", of["metadata"]["namespace"], verb, *arguments)


def add_network(name: str, node: str, node_address: str) -> str:
    address = f"10.244.{node_address.rsplit('.', 1)[1]}.{next(SERIAL)}"
    port = "pod" + address.rsplit(".", 1)[1]
    run("ip", "netns", "add", name)
    outside = f"link add {port} up type veth peer eth0 netns {name}\n"
    outside += f"address add 10.244.0.1/32 dev {port}\n"
    inside = f"link set lo up\nlink set eth0 up\naddress add {address}/32 dev eth0\n"
    inside += "route add default via 10.244.0.1 dev eth0 onlink\n"
    run("ip", "-n", node, "-batch", "-", given=outside)
    run("ip", "-n", name, "-batch", "-", given=inside)
    run("ip", "-n", node, "route", "add", address, "dev", port)
    return address


def make_volume(pod: Object, volume: Object, stored: dict[str, Object]) -> Path:
    """Raises KeyError while a config map or a secret is missing."""
    folder = TOP / "pods" / pod["metadata"]["name"] / volume["name"]
    files, mode = {}, 0
    if "hostPath" in volume:
        folder = TOP / "nodes" / pod["spec"]["nodeName"] / volume["hostPath"]["path"][1:]
    elif "configMap" in volume:
        data = stored["ConfigMap/" + volume["configMap"]["name"]]["data"]
        files = {name: text.encode() for name, text in data.items()}
        mode = volume["configMap"]["defaultMode"]
    elif "secret" in volume:
        data = stored["Secret/" + volume["secret"]["secretName"]]["data"]
        files = {name: base64.b64decode(text) for name, text in data.items()}
        mode = volume["secret"]["defaultMode"]
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / f"..{name}").write_bytes(content)
        (folder / f"..{name}").chmod(mode)
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(f"..{name}")
    return folder


def variable(pod: Object, entry: Object) -> str:
    if "value" in entry:
        return f"{entry['name']}={entry['value']}"
    _, kind, key, _ = re.split(r"^metadata\.|\['|'\]", entry["valueFrom"]["fieldRef"]["fieldPath"])
    return f"{entry['name']}={pod['metadata'][kind][key]}"


def setup_commands(pod: Object, address: str, volumes: dict[str, Path]) -> list[list[str]]:
    spec, container = pod["spec"], pod["spec"]["containers"][0]
    hostname = spec.get("hostname", pod["metadata"]["name"])
    search = f"search {pod['metadata']['namespace']}.svc.cluster.local svc.cluster.local"
    if spec.get("hostNetwork") and spec["dnsPolicy"] != "ClusterFirstWithHostNet":
        search = ""
    commands = [
        ["hostname", hostname],
        ["overlay", "etc"],
        ["set_file", "/etc/nsswitch.conf", "passwd: files", "group: files", "hosts: files dns"],
        ["set_file", "/etc/hosts", "127.0.0.1 localhost", f"{address} {hostname}"],
        ["set_file", "/etc/resolv.conf", "nameserver 10.24.0.254", search, "options ndots:5"],
    ]
    for mount in container["volumeMounts"]:
        how = "bind,X-mount.mkdir," + ("ro" if mount.get("readOnly") else "rw")
        commands.append(["mount", "-o", how, str(volumes[mount["name"]]), mount["mountPath"]])
    if container["securityContext"].get("readOnlyRootFilesystem"):
        commands += [["mount", "-o", "remount,bind,ro", path] for path in ("/", "/etc", "/run")]
    return commands


def container_command(pod: Object) -> list[str]:
    container = pod["spec"]["containers"][0]
    security = container["securityContext"]
    assert security["capabilities"]["drop"] == ["ALL"]
    added = "".join(",+" + name.lower() for name in security["capabilities"].get("add", []))
    return [
        *("exec", "setpriv", "--clear-groups", "--bounding-set", "-all" + added),
        *("--reuid", str(security.get("runAsUser", 0))),
        *("--regid", str(security.get("runAsGroup", 0))),
        *("env", "-i", f"PATH={TOP}/image:/usr/bin", f"LD_LIBRARY_PATH={TOP}/image"),
        *(variable(pod, entry) for entry in container.get("env", [])),
        *container["command"],
    ]


def start(pod: Object, stored: dict[str, Object]) -> Pod | None:
    name, spec = pod["metadata"]["name"], pod["spec"]
    try:
        volumes = {each["name"]: make_volume(pod, each, stored) for each in spec["volumes"]}
    except KeyError:
        return None
    network = spec["nodeName"]
    address = stored["Node/" + network]["status"]["addresses"][0]["address"]
    if not spec.get("hostNetwork"):
        network, address = name, add_network(name, network, address)
    commands = [[".", str(Path(__file__).parent.parent / "machines.sh")]]
    commands += [*setup_commands(pod, address, volumes), container_command(pod)]
    sandbox = ["ip", "netns", "exec", network, "unshare", "--uts", "--ipc", "--pid"]
    sandbox += ["--mount-proc", "--kill-child", "bash", "-ec", "\n".join(map(shlex.join, commands))]
    (TOP / "pods" / name).mkdir(parents=True, exist_ok=True)
    with open(TOP / "pods" / name / "log", "wb") as log:
        return Pod(address, subprocess.Popen(sandbox, cwd=TOP / "image", stdout=log, stderr=log))


def probes_pass(container: Object, address: str) -> bool:
    ports = {port["name"]: port["containerPort"] for port in container.get("ports", [])}
    for kind in ("livenessProbe", "readinessProbe"):
        if kind not in container:
            continue
        get = container[kind]["httpGet"]
        connection = http.client.HTTPConnection(address, ports[get["port"]], timeout=30)
        try:
            connection.request("GET", get["path"])
            if connection.getresponse().status != 200:
                return False
        except OSError:
            return False
        finally:
            connection.close()
    return True


def report(pod: Object, running: Pod) -> None:
    phase = {None: "Running", 0: "Succeeded"}.get(running.process.poll(), "Failed")
    ready = phase == "Running" and probes_pass(pod["spec"]["containers"][0], running.address)
    if (phase, ready) == running.reported:
        return
    running.reported = phase, ready
    status = {
        "phase": phase,
        "podIP": running.address,
        "podIPs": [{"ip": running.address}],
        "conditions": [{"type": "Ready", "status": str(ready)}],
    }
    patch = json.dumps({"status": status})
    kubectl(pod, "patch", "pod", pod["metadata"]["name"], "--subresource=status", "-p", patch)


def service_names(slices: list[Object]) -> str:
    lines = []
    for each in slices:
        labels, namespace = each["metadata"]["labels"], each["metadata"]["namespace"]
        service = f"{labels['kubernetes.io/service-name']}.{namespace}.svc.cluster.local"
        for endpoint in each["endpoints"] or []:
            own = f"{endpoint['hostname']}.{service}" if "hostname" in endpoint else ""
            if endpoint["conditions"]["ready"]:
                lines.append(f"{endpoint['addresses'][0]} {service} {own}\n")
    return "".join(lines)


def tend(pod: Object, pods: dict[str, Pod], stored: dict[str, Object]) -> None:
    name = pod["metadata"]["name"]
    if "deletionTimestamp" in pod["metadata"]:
        if name in pods:
            pods.pop(name).process.kill()
        kubectl(pod, "delete", "pod", name, "--force", "--wait=false", "--ignore-not-found")
    elif name in pods:
        report(pod, pods[name])
    elif "nodeName" in pod["spec"] and (started := start(pod, stored)):
        pods[name] = started


def main() -> None:
    NAMES.touch()
    options = ["--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--local=/#/"]
    dns = subprocess.Popen(["dnsmasq", *options, f"--addn-hosts={NAMES}"])
    pods: dict[str, Pod] = {}
    while True:
        time.sleep(1)
        kinds = "pods,nodes,configmaps,secrets,endpointslices"
        items = json.loads(run("kubectl", "get", kinds, "-A", "-o", "json"))["items"]
        stored = {f"{item['kind']}/{item['metadata']['name']}": item for item in items}
        for pod in (item for item in items if item["kind"] == "Pod"):
            tend(pod, pods, stored)
        names = service_names([item for item in items if item["kind"] == "EndpointSlice"])
        if names != NAMES.read_text():
            NAMES.write_text(names)
            dns.send_signal(signal.SIGHUP)


if __name__ == "__main__":
    main()
