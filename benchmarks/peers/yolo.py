"""ultralytics on one core, and with no use of the network."""

import os


def untrained(design, scratch):
    os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
    os.environ["YOLO_CONFIG_DIR"] = str(scratch)
    from ultralytics import YOLO, settings
    from ultralytics.utils import USER_CONFIG_DIR, torch_utils

    torch_utils.NUM_THREADS = 1
    (USER_CONFIG_DIR / "Arial.ttf").touch()  # It would download a font, for plots that are turned off.
    settings.update({"sync": False, "mlflow": False, "dvc": False})
    return YOLO(f"{design}.yaml")
