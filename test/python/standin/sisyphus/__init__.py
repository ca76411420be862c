"""A stand-in with the traits of Sisyphus that the helper depends on.

The settings run before Task exists, job paths are relative, and a task runs in the job's
work directory with an emptied environment.
"""

from pathlib import Path

exec(Path("settings.py").read_text(), {})
