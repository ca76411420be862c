import os

from sisyphus.job import Job
from sisyphus.task import Task


def work(job: Job, parallel: int) -> None:
    os.environ.clear()
    Task(job, parallel).run(task_id=1)
