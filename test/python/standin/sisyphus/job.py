from __future__ import annotations


class Job:
    def _sis_path(self, part: str) -> str:
        return f"work/job/{part}"

    def completed_fraction(self) -> float | None:
        return None
