import { parseDocument } from 'yaml';
import { z } from 'zod';
import { type Settings, time } from '../../config/setting.js';
import { expandHome } from '../../config/values.js';

const KEYS = 'uri, database and collection, and perhaps username with password-file or password-env';
const name = z.string().min(1);

/** The options of a URI that name files, such as tlsCAFile. */
function expandHomeInOptions(uri: string): string {
  return uri.replace(/(?<=[?&]tls\w+File=)~(?=\/|%2F)/gi, () => encodeURIComponent(expandHome('~')));
}

const STORE = z
  .strictObject({
    uri: z
      .string()
      .regex(/^mongodb(\+srv)?:\/\/\S+$/)
      .transform(expandHomeInOptions),
    database: name,
    collection: name,
    username: name.optional(),
    'password-file': name.transform(expandHome).optional(),
    /** The name of the variable that holds the password. */
    'password-env': name.optional(),
  })
  .refine((store) => !(store['password-file'] && store['password-env']));

export type StoreSettings = z.infer<typeof STORE>;

/** A flag or a variable holds YAML's one-line form, which includes JSON. */
function fromText(input: unknown): unknown {
  if (typeof input !== 'string') return input;
  const document = parseDocument(input, { schema: 'failsafe' });
  return document.errors.length > 0 || /^\s*[^\s[{]/.test(input) ? input : document.toJS();
}

function fault({ code, path, ...issue }: z.core.$ZodIssue): string {
  if ('keys' in issue) return `it has the unknown key ${issue.keys[0]}`;
  if (code === 'custom') return 'it has two passwords';
  if (path[0] === 'uri') return 'its uri does not begin with mongodb:// or mongodb+srv://';
  return path.length > 0 ? `its ${String(path[0])} is missing` : 'it is not written as {key: value, …}';
}

/** No message quotes a value, because a URI can hold a password. */
const experimentStores: z.ZodType<StoreSettings[]> = z.unknown().transform((input, context) =>
  [input]
    .flat()
    .flatMap(fromText)
    .flatMap((given, index) => {
      const { data, error } = STORE.safeParse(given);
      const issue = error?.issues.find(({ code }) => code === 'unrecognized_keys') ?? error?.issues[0];
      if (issue)
        context.addIssue({
          code: 'custom',
          message: `a list of stores, each with ${KEYS}; see store ${index + 1}: ${fault(issue)}`,
        });
      return data ?? [];
    }),
);

export const EXPERIMENT_SETTINGS = {
  'experiments.stores': {
    schema: experimentStores,
    placeholder: 'store',
    repeatable: true,
    secret: true,
    variablesOf: (stores: readonly StoreSettings[]) => stores.map((store) => store['password-env']),
    help: "Where xplogger's records are, as '{uri: …, database: …, collection: …}'; repeatable",
  },
  'experiments.timeout': time('10s', 'Time limit of each MongoDB query'),
} as const satisfies Settings;
