import { closest, distance } from 'fastest-levenshtein';
import { UserError } from '../util/errors.js';
import { ENVIRONMENT_PREFIX, environmentName, type Setting, type Settings, type ValuesOf } from './setting.js';
import { isMapping, parseYamlMapping, readUserFile } from './yaml-file.js';

/** A value as it was written, and where, for error messages. */
interface Given {
  readonly value: unknown;
  readonly origin: string;
}

type Layer = Map<string, Given>;

/** Kubernetes sets these in every pod of a namespace that has a Service named slurm-exporter. */
const KUBERNETES_SERVICE_LINK = /_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT(_\d+_\w+)?)$/;

export function advice(unknown: string, known: string[], otherwise = '--help lists the settings'): string {
  const nearest = closest(unknown, known);
  return distance(unknown, nearest) <= 3 ? `did you mean ${nearest}?` : otherwise;
}

function environmentLayer(settings: Settings, environment: NodeJS.ProcessEnv): Layer {
  const layer: Layer = new Map();
  for (const key of Object.keys(settings)) {
    const origin = environmentName(key);
    if (environment[origin]) layer.set(key, { value: environment[origin], origin });
  }
  return layer;
}

function refuseUnknownVariables(
  settings: Settings,
  environment: NodeJS.ProcessEnv,
  values: Record<string, unknown>,
): void {
  const known = Object.keys(settings).map(environmentName);
  const named = Object.entries(values).flatMap(([key, value]) => (value && settings[key]?.variablesOf?.(value)) || []);
  for (const [name, value] of Object.entries(environment)) {
    if (!name.startsWith(ENVIRONMENT_PREFIX) || !value || KUBERNETES_SERVICE_LINK.test(name)) continue;
    if (known.includes(name) || named.includes(name)) continue;
    throw new UserError(`unknown environment variable ${name}; ${advice(name, known)}`);
  }
}

/** Keys may be nested or dotted. A switch that also has settings under it is written `enabled`. */
function fileLayer(settings: Settings, file: string): Layer {
  const keys = Object.keys(settings);
  const layer: Layer = new Map();
  const visit = (path: string, value: unknown): void => {
    const key = path.replace(/\.enabled$/, '');
    const isSetting = Object.hasOwn(settings, key);
    const isSection = keys.some((known) => known.startsWith(`${path}.`));
    if (isMapping(value) && (isSection || !isSetting) && Object.keys(value).length > 0) {
      for (const [name, inner] of Object.entries(value)) visit(`${path}.${name}`, inner);
      return;
    }
    if (isSection && (value === null || isMapping(value))) return;
    if (!isSetting) throw new UserError(`unknown key ${path} in ${file}; ${advice(path, keys)}`);
    if (key === 'config.file') throw new UserError(`config.file cannot be set in ${file}; pass it as a flag`);
    if (layer.has(key)) throw new UserError(`${key} is set twice in ${file}; keep one`);
    if (value !== null) layer.set(key, { value, origin: `${key} in ${file}` });
  };
  for (const [name, value] of Object.entries(parseYamlMapping(readUserFile(file), file))) visit(name, value);
  return layer;
}

function parse(setting: Setting, { value, origin }: Given): unknown {
  const result = setting.schema.safeParse(value);
  if (result.success) return result.data;
  const quoted = setting.secret ? '' : ` is ${JSON.stringify(value)}, but it`;
  throw new UserError(`${origin}${quoted} must be ${result.error.issues[0]?.message}`);
}

/** Flags beat the environment, which beats the file. A bad value is an error even where it is overridden. */
export function loadSettings<S extends Settings & { readonly 'config.file': Setting; readonly demo: Setting }>(
  settings: S,
  flags: Readonly<Record<string, unknown>>,
  environment: NodeJS.ProcessEnv,
): ValuesOf<S> {
  const layers: Layer[] = [
    new Map(Object.entries(flags).map(([key, value]) => [key, { value, origin: `--${key}` }])),
    environmentLayer(settings, environment),
  ];
  const given = (key: string, setting: Setting): unknown =>
    layers.flatMap((layer) => layer.get(key) ?? []).map((entry) => parse(setting, entry))[0];

  const file = given('config.file', settings['config.file']);
  if (typeof file === 'string') layers.push(fileLayer(settings, file));
  const demo = given('demo', settings.demo) === true;

  const entries = Object.entries<Setting>(settings).map(([key, setting]) => {
    const fallback = (demo ? setting.demoDefault : undefined) ?? setting.default;
    return [key, given(key, setting) ?? (fallback === undefined ? undefined : setting.schema.parse(fallback))];
  });
  const values = Object.fromEntries(entries);
  refuseUnknownVariables(settings, environment, values);
  return values;
}
