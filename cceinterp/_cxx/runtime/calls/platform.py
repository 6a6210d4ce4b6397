"""The device, what it says of itself, and the last error."""

from __future__ import annotations

from cceinterp._cxx.runtime.calls.memory import allocate
from cceinterp._cxx.runtime.calls.table import acl, int32
from cceinterp._cxx.runtime.host import Host, Refused
from cceinterp._diagnostics.finding import Fault
from cceinterp._spec.model import Target

# By target: the chip that is reported, its family, and its __NPU_ARCH__.
_CHIPS = {
    "dav-c220": ("Ascend910B1", "Ascend910B", 2201),
    "dav-m200": ("Ascend310P3", "Ascend310P", 2002),
    "dav-3510": ("Ascend950PR_9599", "Ascend950", 3510),
}
_SIZES = {"ub": "ubuf", "l1": "cbuf", "l0_a": "ca", "l0_b": "cb", "l0_c": "cc", "bt": "bt"}
_MORE = {
    "dav-c220": {"fb0_size": 2048, "l2_size": 192 << 20},
    "dav-m200": {"vector_core_cnt": 7},
    "dav-3510": {"fb0_size": 4096, "vector_reg_width": 256},
}
_DEVICE_ATTRIBUTES = {101: "ai_core_cnt", 102: "cube_core_cnt", 201: "vector_core_cnt", 204: "ub_size", 302: "l2_size"}
_CAPABILITIES = {0: "ai_core_cnt", 1: "vector_core_cnt", 2: "l2_size"}
# By size, the values of aclDataType.
_DATA_TYPES = {1: (2, 4, 12, 34, 35, 36, 37), 2: (1, 6, 7, 27), 4: (0, 3, 8, 33), 8: (9, 10, 11, 16), 16: (17,)}


def description(target: Target, cores: int | None) -> dict[str, object]:
    """Under the keys of the vendor's platform files."""
    cores = cores or target.cores
    chip, family, architecture = _CHIPS[target.name]
    return {
        "SoC_version": chip,
        "Short_SoC_version": family,
        "NpuArch": architecture,
        "core_type_list": "AiCore,VectorCore" if target.coupled else "CubeCore,VectorCore",
        "ai_core_cnt": cores,
        "cube_core_cnt": cores,
        "vector_core_cnt": 2 * cores,
        **{f"{key}_size": target.buffers[name].usable for key, name in _SIZES.items() if name in target.buffers},
        **_MORE[target.name],
    }


def describe(host: Host, key: str) -> int:
    """For the tiling library: a C string, or null for what no source settles."""
    if (value := description(host.target, host.options.cores).get(key)) is None and key.endswith(("_size", "_rate")):
        message = f"the program asks for the chip's {key}, which is not known for {host.target.name}"
        host.report(
            Fault("unsupported", message, "it gets 0: use a constant under #ifdef __CCEINTERP__", severity="warning")
        )
    return 0 if value is None else host.text(str(value))


@acl("aclrtGetDeviceInfo", "aclGetDeviceCapability")
def device_info(host: Host, device: int, attribute: int, result: int) -> None:
    key = (_DEVICE_ATTRIBUTES if host.call == "aclrtGetDeviceInfo" else _CAPABILITIES).get(int32(attribute), "")
    if not isinstance(value := description(host.target, host.options.cores).get(key), int):
        message = f"attribute {int32(attribute)} of {host.call} is not modelled for {host.target.name}"
        raise host.refusal(Fault("unsupported", message, "use a constant under #ifdef __CCEINTERP__"))
    host.give(result, "q", value)


@acl("aclrtGetSocName")
def soc_name(host: Host) -> int:
    return describe(host, "SoC_version")


@acl("rtGetSocVersion")
def soc_version(host: Host, result: int, room: int) -> None:
    name = _CHIPS[host.target.name][0].encode() + b"\0"
    if len(name) > int32(room) or not host.process.store(result, name):
        raise Refused("the name does not fit")


@acl("aclrtGetHardwareSyncAddr", "rtGetC2cCtrlAddr")
def sync_address(host: Host, result: int, size: int) -> None:
    buffer = allocate(host, 32)
    host.give(result, "Q", buffer.address)
    if host.call == "rtGetC2cCtrlAddr":
        host.give(size, "I", buffer.size)


@acl("aclInit", "aclrtSetOpExecuteTimeOut", "aclrtSetOpWaitTimeout", "aclrtSetStreamFailureMode")
def setting(host: Host) -> None:
    """These set up logs, dumps and time-outs, none of which changes what a correct program computes."""


def use_device(host: Host, device: int) -> None:
    """There is one, and it answers to any number, since programs name the card that their author had."""
    if int32(device) < 0:
        raise Refused("there is no such device")
    if host.device_id not in (None, int32(device)):
        message = f"{host.call} takes device {int32(device)} while device {host.device_id} is in use"
        raise host.refusal(Fault("unsupported", message, "only one device is modelled: run each one's part by itself"))
    host.device_id = int32(device)


@acl("aclrtSetDevice")
def set_device(host: Host, device: int) -> None:
    use_device(host, device)
    host.context = host.default_context


@acl("aclrtResetDevice", "aclrtResetDeviceForce", "aclFinalize")
def reset_device(host: Host) -> None:
    host.wait()
    host.device_id = None


@acl("aclrtGetDevice")
def get_device(host: Host, result: int) -> None:
    if host.device_id is None:
        raise Refused("no device has been set")
    host.give(result, "i", host.device_id)


@acl("aclrtGetDeviceCount")
def device_count(host: Host, result: int) -> None:
    host.give(result, "I", 1)


@acl("aclrtGetRunMode")
def run_mode(host: Host, result: int) -> None:
    host.give(result, "I", 1)  # ACL_HOST


@acl("aclDataTypeSize")
def data_type_size(host: Host, data_type: int) -> int:
    return next((size for size, types in _DATA_TYPES.items() if int32(data_type) in types), 0)


@acl("aclrtGetLastError", "aclrtPeekAtLastError")
def last_error(host: Host) -> int:
    code = host.last_error
    host.last_error = code if "Peek" in host.call else 0
    return code


@acl("aclGetRecentErrMsg")
def recent_message(host: Host) -> int:
    message, host.last_message = host.last_message, ""
    return host.text(message) if message else 0
