import { expect, test } from 'vitest';
import { loadConfig } from '../../src/cli/settings.js';

const STORE = { uri: 'mongodb://a:hunter2@127.0.0.1', database: 'lab', collection: '007' };
const storesOf = (given) => loadConfig({ 'experiments.stores': given }, {})['experiments.stores'];

test('stores come as a list, as repeated flags, or as JSON in a variable', () => {
  const flag = '{uri: "mongodb://a:hunter2@127.0.0.1", database: lab, collection: 007}';
  expect([storesOf([STORE]), storesOf(flag), storesOf([flag, flag])]).toEqual([[STORE], [STORE], [STORE, STORE]]);
  expect(loadConfig({}, { SLURM_EXPORTER_EXPERIMENTS_STORES: JSON.stringify([STORE]) })['experiments.stores']).toEqual([
    STORE,
  ]);
});

test.each([
  [STORE.uri, 'it is not written as {key: value, …}'],
  [`{uri: "${STORE.uri}`, 'it is not written as {key: value, …}'],
  [{ ...STORE, database: undefined }, 'its database is missing'],
  [{ ...STORE, uri: 'a:hunter2@host' }, 'its uri does not begin with mongodb://'],
  [{ ...STORE, password: 'hunter2' }, 'it has the unknown key password'],
  [{ ...STORE, 'password-file': 'a', 'password-env': 'B' }, 'it has two passwords'],
])('%j is refused without showing the password', (given, cause) => {
  expect(() => storesOf([STORE, given])).toThrow(`store 2: ${cause}`);
  expect(() => storesOf([STORE, given])).not.toThrow('hunter2');
});
