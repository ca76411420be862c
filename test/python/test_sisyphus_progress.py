"""Each test runs a worker in a process of its own, since exits and signals are under test."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
HELPER = HERE.parent.parent / "deploy" / "sisyphus"
INSTALL = "sisyphus_progress.install(interval=0.01)"
REFUSE_UNSHARE = "sisyphus_progress._unshare_working_directory = lambda: False\n"

WORKER = """
import os, pickle, signal, sys, threading, time
from pathlib import Path
from sisyphus.job import Job
from sisyphus.task import Task
import sisyphus.worker

FILE = Path("work/job/engine/completed_fraction.77").resolve()
calls = 0

def until(condition):
    deadline = time.monotonic() + 5
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("timed out")
        time.sleep(0.002)

def more_calls(count):
    target = calls + count
    until(lambda: calls >= target)

def published(value):
    expected = '{{"completed_fraction": %s}}\\n' % value
    until(lambda: FILE.exists() and FILE.read_text() == expected)

class Plain(Job):
    value = 0.42
    def run(self):
{run}

class Counted(Plain):
    def completed_fraction(self):
        global calls
        calls += 1
{method}

sisyphus.worker.work({job}(), {parallel})
"""


class WorkerTest(unittest.TestCase):
    def work(
        self,
        run: str,
        method: str = "return self.value",
        *,
        settings: str = INSTALL,
        job: str = "Counted",
        parallel: int = 1,
        env: dict[str, str] | None = None,
        status: int = 0,
    ) -> subprocess.CompletedProcess[str]:
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        root = Path(temporary.name)
        self.engine = root / "work/job/engine"
        self.engine.mkdir(parents=True)
        (root / "work/job/work").mkdir()
        (root / "settings.py").write_text(f"import sisyphus_progress\n{settings}\n")
        run, method = (textwrap.indent(textwrap.dedent(code), " " * 8) for code in (run, method))
        script = WORKER.format(run=run, method=method, job=job, parallel=parallel)
        # PYTHONUNBUFFERED would remove the stream locks that matter at exit.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM_", "PYTHON"))}
        result = subprocess.run(
            [sys.executable, "-B", "-c", script],
            cwd=root,
            env={
                **inherited,
                "PYTHONPATH": os.pathsep.join([str(HELPER), str(HERE / "standin")]),
                **({"SLURM_JOB_ID": "77"} if env is None else env),
            },
            capture_output=True,
            text=True,
            timeout=10,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def files(self) -> dict[str, str]:
        return {path.name: path.read_text() for path in self.engine.iterdir()}

    def assert_published(self, value: str) -> None:
        content = f'{{"completed_fraction": {value}}}\n'
        self.assertEqual(self.files(), {"completed_fraction.77": content})

    def assert_one_warning(self, stderr: str, text: str) -> None:
        self.assertEqual(len(stderr.splitlines()), 1, stderr)
        self.assertIn(text, stderr)


class Publishing(WorkerTest):
    def test_follows_in_memory_state_up_and_down(self) -> None:
        result = self.work("""
            for self.value in 0, 0.5, 1, 0.42:
                published(float(self.value))
        """)
        self.assert_published("0.42")
        self.assertEqual(result.stderr, "")

    def test_accepts_scalars_that_are_not_floats(self) -> None:
        self.work("published(0.25)", "import decimal; return decimal.Decimal('0.25')")
        self.assert_published("0.25")

    def test_leaves_the_file_alone_while_the_value_stands(self) -> None:
        result = self.work("""
            published(0.42)
            os.utime(FILE, (1000, 1000))
            for self.value in 0.42, None, 7, 0.42:
                more_calls(3)
            print(FILE.stat().st_mtime)
        """)
        self.assertEqual(result.stdout, "1000.0\n")

    def test_replaces_the_file_under_an_open_reader(self) -> None:
        result = self.work("""
            published(0.42)
            with open(FILE) as reader:
                self.value = 0.5
                published(0.5)
                print(reader.read(), end="")
        """)
        self.assertEqual(result.stdout, '{"completed_fraction": 0.42}\n')

    def test_method_is_in_the_experiment_directory_and_the_job_in_its_own(self) -> None:
        probe = "import sisyphus_progress as s; exit(not s._unshare_working_directory())"
        if subprocess.run([sys.executable, "-B", "-c", probe], cwd=HELPER, check=False).returncode:
            self.skipTest("unshare(CLONE_FS) is refused here")
        self.work(
            "more_calls(1); Path('n').write_text('0.3'); published(0.3)",
            "return float(Path('work/job/work/n').read_text())",
        )
        self.assert_published("0.3")

    def test_sis_path_resolves_for_the_method_alone_when_unshare_is_refused(self) -> None:
        result = self.work(
            "Path('n').write_text('0.3'); published(0.3); print(self._sis_path('x'))",
            "return float(Path(self._sis_path('work/n')).read_text())",
            settings=REFUSE_UNSHARE + INSTALL,
        )
        self.assert_published("0.3")
        self.assertEqual(result.stdout, "work/job/x\n")

    def test_failed_write_is_reported_once_and_retried(self) -> None:
        result = self.work("""
            self.value = None
            more_calls(2)
            FILE.parent.rename(FILE.parent.with_name("away"))
            self.value = 0.5
            more_calls(5)
            FILE.parent.with_name("away").rename(FILE.parent)
            published(0.5)
        """)
        self.assert_published("0.5")
        self.assert_one_warning(result.stderr, "cannot write")

    def test_installing_twice_starts_one_publisher(self) -> None:
        result = self.work("print(threading.active_count())", settings=f"{INSTALL}\n{INSTALL}")
        self.assertEqual(result.stdout, "3\n")

    def test_rank_0_publishes(self) -> None:
        self.work("published(0.42)", env={"SLURM_JOB_ID": "77", "SLURM_PROCID": "0"})
        self.assert_published("0.42")

    def test_bad_options_are_refused_outside_slurm_too(self) -> None:
        for option in "interval=0", "interval=float('nan')", "cpu_limit=-1":
            with self.subTest(option):
                settings = f"sisyphus_progress.install({option})"
                result = self.work("pass", settings=settings, env={}, status=1)
                self.assertIn("must be a positive number", result.stderr)


class Idle(WorkerTest):
    RUN = "time.sleep(0.05); print(threading.active_count(), calls)"

    def assert_idle(self, result: subprocess.CompletedProcess[str]) -> None:
        self.assertEqual((result.stdout, result.stderr, self.files()), ("1 0\n", "", {}))

    def test_without_an_override(self) -> None:
        self.assert_idle(self.work(self.RUN, job="Plain"))

    def test_in_parallel_tasks(self) -> None:
        self.assert_idle(self.work(self.RUN, parallel=2))

    def test_on_other_ranks(self) -> None:
        self.assert_idle(self.work(self.RUN, env={"SLURM_JOB_ID": "77", "SLURM_PROCID": "1"}))

    def test_outside_slurm(self) -> None:
        self.assert_idle(self.work(self.RUN, env={}))


class Harmless(WorkerTest):
    def test_none_is_silent(self) -> None:
        result = self.work("more_calls(5)", "return None")
        self.assertEqual((result.stderr, self.files()), ("", {}))

    def test_bad_methods_publish_nothing_and_warn_once(self) -> None:
        for method in (
            "raise RuntimeError('line\\n' * 1000 + str(calls))",
            "sys.exit(3)",
            "raise KeyboardInterrupt",
            "return float('nan')",
            "return float('inf')",
            "return -0.1",
            "return 1 + calls / 100",
            "return '0.5'",
            "return True",
            "return [0.5]",
        ):
            with self.subTest(method):
                result = self.work("more_calls(5)", method)
                self.assertEqual(self.files(), {})
                self.assert_one_warning(result.stderr, "completed_fraction()")
                self.assertLess(len(result.stderr), 400)

    def test_recovers_after_an_exception(self) -> None:
        self.work("published(0.5)", "return 0.5 if calls > 2 else 1 / 0")
        self.assert_published("0.5")

    def test_blocked_call_is_not_repeated_and_does_not_hold_up_the_exit(self) -> None:
        result = self.work(
            "until(lambda: calls); time.sleep(0.1); print(calls)", "threading.Event().wait()"
        )
        self.assertEqual((result.stdout, result.stderr), ("1\n", ""))

    @unittest.skipUnless(Path("/proc/thread-self/children").exists(), "no list of children")
    def test_processes_of_a_hung_call_are_ended_and_those_of_the_job_are_not(self) -> None:
        # Like srun, work() waits until no process holds the output open.
        result = self.work(
            """
            import subprocess
            until(FILE.with_name("started").exists)
            subprocess.Popen("sleep 0.4; echo job", shell=True)
            """,
            "os.system(f'(sleep 3; echo method) & touch {FILE.parent}/started; wait')",
        )
        self.assertEqual(result.stdout, "job\n")

    def test_busy_loop_is_ended(self) -> None:
        result = self.work(
            "until(lambda: calls and threading.active_count() == 1); print(calls)",
            """
            while True:
                try:
                    sum(range(100))
                except Exception:
                    pass
            """,
            settings="sisyphus_progress.install(interval=0.01, cpu_limit=0.05)",
        )
        self.assertEqual(result.stdout, "1\n")
        self.assert_one_warning(result.stderr, "giving up")

    def test_costly_method_is_called_less_often(self) -> None:
        result = self.work(
            "published(0.5); time.sleep(0.3); print(calls)",
            """
            end = time.thread_time() + 0.05
            while time.thread_time() < end:
                pass
            return 0.5
            """,
        )
        self.assertEqual(result.stdout, "1\n")

    def test_method_caught_printing_does_not_abort_the_exit(self) -> None:
        result = self.work("until(lambda: calls)", "while True: print('x', flush=True)")
        self.assertEqual(result.stderr, "")

    def test_exit_status_and_signals_are_those_without_the_helper(self) -> None:
        for end, status in (
            ("sys.exit(7)", 7),
            ("raise ValueError", 1),
            ("os.kill(os.getpid(), signal.SIGTERM); time.sleep(5)", -signal.SIGTERM),
        ):
            with self.subTest(end):
                self.work(end, settings="", status=status)
                self.work(f"until(lambda: calls); {end}", "time.sleep(60)", status=status)

    def test_the_job_is_pickled_as_without_the_helper(self) -> None:
        dump = "print(pickle.dumps(self))"
        plain = self.work(dump, settings="").stdout
        self.assertIn("Counted", plain)
        for settings in INSTALL, REFUSE_UNSHARE + INSTALL:
            self.assertEqual(self.work(f"published(0.42); {dump}", settings=settings).stdout, plain)


if __name__ == "__main__":
    unittest.main()
