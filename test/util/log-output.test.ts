import { expect, test, vi } from 'vitest';
import { LogOutput } from '../../src/util/log-output.js';

/** Each step is an error's code, or the number of bytes that a write takes. After them, every write works. */
function outputWith(...steps) {
  const result = { text: '', lost: 0 };
  const output = new LogOutput(
    (lines) => Object.assign(result, { lost: lines }),
    async (bytes) => {
      const step = await (steps.shift() ?? bytes.length);
      if (typeof step === 'string') throw Object.assign(new Error(step), { code: step });
      result.text += bytes.subarray(0, step);
      return step;
    },
  );
  return { output, result };
}

test.each([
  [['ENOSPC'], 'two\n', 1],
  [['EIO'], 'two\n', 1],
  [[2, 'EDQUOT'], 'on\ntwo\n', 1],
  [[2, 'EAGAIN'], 'one\ntwo\n', 0],
])('after %j the log goes on', async (steps, text, lost) => {
  const { output, result } = outputWith(...steps);
  for (const line of ['one\n', 'two\n']) output.write(line);
  await vi.waitFor(() => expect(result).toEqual({ text, lost }));
});

test('while a write hangs, 1 MiB waits and the rest is counted', async () => {
  const { output, result } = outputWith(new Promise((resolve) => setTimeout(resolve, 10, 1024)));
  for (let count = 0; count < 2000; count++) output.write('x'.repeat(1024));
  await vi.waitFor(() => expect([result.text.length / 1024, result.lost]).toEqual([1025, 975]));
});
