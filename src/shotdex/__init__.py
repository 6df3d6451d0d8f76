"""Turn a folder of videos into a library you can search."""

import os
import sys

if sys.platform == "win32":  # jobs are watched through named pipes and POSIX signals
    sys.exit("shotdex: Windows is supported only through WSL: run `wsl --install`")

# Nothing leaves the machine. These are read on import, so they are set before any other module.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Our pictures are small and we spread work ourselves, so OpenCV's threads would only contend.
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# OpenVINO fails to compile if oneDNN's instruction set is capped and its own is not.
if _cap := os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA"):
    os.environ["OV_CPU_MAX_ISA"] = _cap.upper()

if "SHOTDEX_WATCHDOG" in os.environ:  # a job of the workflow, or a process that one started
    from shotdex import watchdog

    watchdog.follow(os.environ[watchdog.VARIABLE])
