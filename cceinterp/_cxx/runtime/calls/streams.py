"""Contexts, streams and events. A query answers that the work is done, and so waits for it."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from cceinterp._cxx.runtime.calls.platform import use_device
from cceinterp._cxx.runtime.calls.table import acl, variable
from cceinterp._cxx.runtime.host import AclContext, Host, Refused
from cceinterp._cxx.runtime.streams import AclStream


@dataclass(eq=False)
class AclEvent:
    clock: dict[AclStream, int] = field(default_factory=dict)  # the tasks that it last recorded
    time: float | None = None


def _event(host: Host, handle: int) -> AclEvent:
    return host.named(handle, AclEvent, "event")


@acl("aclrtCreateContext")
def create_context(host: Host, result: int, device: int) -> None:
    use_device(host, device)
    host.context = host.handle(AclContext(AclStream("the default stream of a context")))
    host.give(result, "Q", host.context)


@acl("aclrtDestroyContext")
def destroy_context(host: Host, context: int) -> None:
    if context in (0, host.default_context):
        raise Refused("aclrtCreateContext did not make this context")
    host.named(context, AclContext, "context")
    host.wait()
    host.handles[context] = None
    host.context = host.default_context if host.context == context else host.context


@acl("aclrtSetCurrentContext")
def set_context(host: Host, context: int) -> None:
    host.named(context, AclContext, "context")
    host.context = context


@acl("aclrtGetCurrentContext")
def get_context(host: Host, result: int) -> None:
    host.give(result, "Q", host.context)


@acl("aclrtCtxGetCurrentDefaultStream")
def default_stream(host: Host, result: int) -> None:
    stream = host.stream(0)
    known = next((handle for handle, thing in host.handles.items() if thing is stream), None)
    host.give(result, "Q", known or host.handle(stream))


@acl("aclrtCreateStream", "aclrtCreateStreamWithConfig")
def create_stream(host: Host, result: int) -> None:
    name = f"`{variable(host)}`" if variable(host) else f"the stream from line {host.here.line}"
    host.give(result, "Q", host.handle(AclStream(name)))


@acl("aclrtDestroyStream", "aclrtDestroyStreamForce")
def destroy_stream(host: Host, stream: int) -> None:
    if not stream:
        raise Refused("the stream is null")
    clock = host.stream(stream).clock
    if not host.call.endswith("Force"):
        host.wait(clock)
    host.handles[stream] = None


@acl("aclrtSynchronizeStream", "aclrtSynchronizeStreamWithTimeout", "rtStreamSynchronize")
def synchronize_stream(host: Host, stream: int) -> None:
    host.wait(host.stream(stream).clock)


@acl("aclrtStreamQuery")
def query_stream(host: Host, stream: int, result: int) -> None:
    synchronize_stream(host, stream)
    host.give(result, "I", 0)  # ACL_STREAM_STATUS_COMPLETE


@acl("aclrtSynchronizeDevice", "aclrtSynchronizeDeviceWithTimeout")
def synchronize_device(host: Host) -> None:
    host.wait()


@acl("aclrtCreateEvent", "aclrtCreateEventWithFlag", "aclrtCreateEventExWithFlag")
def create_event(host: Host, result: int) -> None:
    host.give(result, "Q", host.handle(AclEvent()))


@acl("aclrtDestroyEvent")
def destroy_event(host: Host, event: int) -> None:
    if not event:
        raise Refused("the event is null")
    _event(host, event)
    host.handles[event] = None


@acl("aclrtRecordEvent")
def record_event(host: Host, handle: int, stream: int) -> None:
    event = _event(host, handle)
    event.clock, event.time = dict(host.stream(stream).clock), time.monotonic()


@acl("aclrtResetEvent")
def reset_event(host: Host, handle: int, stream: int) -> None:
    host.stream(stream)
    _event(host, handle).clock = {}


@acl("aclrtStreamWaitEvent")
def wait_event(host: Host, stream: int, event: int) -> None:
    host.stream(stream).follow(_event(host, event).clock)


@acl("aclrtSynchronizeEvent", "aclrtSynchronizeEventWithTimeout")
def synchronize_event(host: Host, event: int) -> None:
    host.wait(_event(host, event).clock)


@acl("aclrtQueryEventStatus")
def query_event(host: Host, event: int, result: int) -> None:
    synchronize_event(host, event)
    host.give(result, "I", 1)  # ACL_EVENT_RECORDED_STATUS_COMPLETE


@acl("aclrtEventElapsedTime")
def elapsed_time(host: Host, result: int, first: int, last: int) -> None:
    """The interpreter's time, which says nothing of the device's."""
    start, end = _event(host, first).time, _event(host, last).time
    if start is None or end is None:
        raise Refused("an event has not been recorded")
    host.give(result, "f", (end - start) * 1000)
