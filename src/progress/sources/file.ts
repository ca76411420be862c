import { expandFilePattern } from '../../slurm/file-pattern.js';
import { textToBytes } from '../../util/text.js';
import { type ParsedFraction, parseProgressFile } from '../fraction.js';
import type { FileSpec, Source } from './source.js';

const PROGRESS_FILE: FileSpec<ParsedFraction> = {
  limit: 64 * 1024,
  tail: true,
  thisAttempt: true,
  parse: parseProgressFile,
};

/** A file that the job writes for the purpose. */
export const fileSource: Source = {
  name: 'file',
  async *find({ job, files, settings, learn }) {
    for (const pattern of settings.filePatterns) {
      const path = expandFilePattern(textToBytes(pattern), job);
      const file = await files.read(path, PROGRESS_FILE);
      if ('problem' in file) yield { path, outcome: file.problem };
      else if ('problem' in file.value) yield { path, outcome: file.value.problem };
      else {
        if (file.value.resumable) learn({ resumable: true });
        yield { path, outcome: 'ok', reading: { fraction: file.value.fraction, writtenAt: file.writtenAt } };
      }
    }
  },
};
