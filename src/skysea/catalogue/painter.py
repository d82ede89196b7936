"""Pictures that need the tracks, and so cannot be drawn by the workers."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from skysea.catalogue.output import OutputFolder
from skysea.vision.images import encoded


class Painter:
    """OpenCV draws and encodes without holding the interpreter, so threads will do."""

    def __init__(self, folder: OutputFolder, threads: int) -> None:
        self._folder, self._most, self._pending = folder, 2 * threads, deque[Future[int]]()
        self._threads = folder.files.enter_context(ThreadPoolExecutor(threads))

    def add(self, name: str, draw: Callable[[], np.ndarray]) -> str:
        """Returns the name used."""
        path = self._folder.claim(name)
        self._pending.append(self._threads.submit(lambda: path.write_bytes(encoded(draw(), path.suffix))))
        self.wait(self._most)
        return self._folder.name_of(path)

    def wait(self, left: int = 0) -> None:
        while len(self._pending) > left:
            self._pending.popleft().result()
