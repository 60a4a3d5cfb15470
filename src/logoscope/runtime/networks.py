"""Opening an ONNX file on a device."""

from pathlib import Path
from typing import TypeAlias

from logoscope.runtime.device import Device
from logoscope.runtime.gpu import GpuSession
from logoscope.runtime.session import Session, read_model

Network: TypeAlias = Session | GpuSession


def open_network(path: Path, device: Device = Device.CPU, session: type[Session] = Session) -> Network:
    """Threads may share it. One on the processor can be pickled, as Ray needs."""
    return session(path) if device == Device.CPU else GpuSession(read_model(path))
