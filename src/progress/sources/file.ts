import { expandFilePattern } from '../../slurm/file-pattern.js';
import { textToBytes } from '../../util/text.js';
import { type ParsedFraction, parseProgressFile } from '../fraction.js';
import { type FileSpec, findingOf, type Source, TAIL_BYTES } from './source.js';

export const PROGRESS_FILE: FileSpec<ParsedFraction> = {
  kind: 'progress',
  limit: TAIL_BYTES,
  part: 'tail',
  thisAttempt: true,
  parse: (content, { start }) => parseProgressFile(content, start > 0),
};

/** A file that the job writes for the purpose. */
export const fileSource: Source = {
  name: 'file',
  *find({ job, files, settings, learn }) {
    for (const pattern of settings.filePatterns) {
      const path = expandFilePattern(textToBytes(pattern), job);
      if (path === undefined) {
        yield { outcome: 'path_too_long' };
        continue;
      }
      const file = files.read(path, PROGRESS_FILE);
      if ('value' in file && 'fraction' in file.value && file.value.resumable) learn({ resumable: true });
      yield findingOf(path, file);
    }
  },
};
