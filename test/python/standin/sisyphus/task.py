from __future__ import annotations

import os
from typing import Any


class Task:
    def __init__(self, job: Any, parallel: int) -> None:
        self._job = job
        self._parallel = parallel

    def task_ids(self) -> list[int]:
        return list(range(1, self._parallel + 1))

    def run(self, task_id: int) -> None:
        os.chdir(self._job._sis_path("work"))
        self._job.run()
