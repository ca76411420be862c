import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { put, scratch } from './support/scratch.js';

test('the check of imports names those that go up, sideways, or to another collector, and no others', async () => {
  const root = scratch();
  const files = {
    'cli/down.ts': "import { a } from '../util/a.js';\nimport './beside.js';",
    'collectors/index.ts': "import { a } from './jobs/index.js';",
    'model/up.ts': "import type {\n  A,\n} from '../slurm/a.js';",
    'config/sideways.ts': "await import('../progress/a.js');",
    'collectors/usage/across.ts': "export { a } from '../jobs/a.js';",
    'unlisted/a.ts': "import '../util/a.js';",
  };
  for (const [name, text] of Object.entries(files)) put(join(root, name), text);
  const { exitCode, stderr } = await execa('tsx', ['tools/layers.ts', root], { preferLocal: true, reject: false });
  const named = stderr.split('\n').map((line) => line.split(' ')[0].slice(root.length + 1));
  expect([exitCode, named.sort()]).toEqual([1, Object.keys(files).slice(2).sort()]);
});
