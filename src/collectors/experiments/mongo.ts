import { readFile } from 'node:fs/promises';
import type { MongoClient } from 'mongodb';
import { decodeUserFile, unreadableFile } from '../../config/yaml-file.js';
import type { RecordStore } from '../../model/experiment.js';
import { messageOf } from '../../util/errors.js';
import { cut, printable } from '../../util/text.js';
import { PROGRAM } from '../../util/version.js';
import { ID_FIELD, PROJECTION } from './records.js';
import type { StoreSettings } from './stores.js';

const CONNECT_TIMEOUT_MS = 5000;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** One collection in MongoDB. The driver is loaded by the first query. */
export class MongoStore implements RecordStore {
  readonly name: string;
  readonly #settings: StoreSettings;
  readonly #timeoutMs: number;
  /** What stands before the `@` in the URI. */
  readonly #login: { readonly username?: string; readonly password?: string };
  #password: string | undefined;
  #client: MongoClient | undefined;

  constructor(settings: StoreSettings, timeout: number) {
    this.name = `${settings.database}.${settings.collection}`;
    this.#settings = settings;
    this.#timeoutMs = Math.ceil(timeout * 1000);
    this.#login = /:\/\/(?<username>[^:@]*)(?::(?<password>.*))?@/.exec(settings.uri)?.groups ?? {};
  }

  async *find(ids: readonly (string | number)[], signal: AbortSignal): AsyncGenerator<unknown> {
    const { database, collection } = this.#settings;
    try {
      this.#client ??= await this.#createClient();
      signal.throwIfAborted();
      const filter = { [ID_FIELD]: { $in: ids }, status: { $ne: 'ANALYZED' } };
      const projection = Object.fromEntries(PROJECTION.map((field) => [field, 1]));
      yield* this.#client.db(database).collection(collection).find(filter, { projection, maxTimeMS: this.#timeoutMs });
    } catch (error) {
      // The next try starts afresh, and so reads a password that has been changed.
      void this.close();
      throw new Error(this.#withoutSecrets(messageOf(error)));
    }
  }

  async close(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.close().catch(() => {});
  }

  async #readPassword(): Promise<string | undefined> {
    const { 'password-file': file, 'password-env': variable } = this.#settings;
    if (file) {
      const content = await readFile(file).catch((error: unknown) => Promise.reject(unreadableFile(file, error)));
      return decodeUserFile(content, file).replace(/\n+$/, '');
    }
    // It is not named, in case the password itself was put there.
    if (variable && !process.env[variable]) throw new Error('the variable that password-env names is not set');
    return variable && process.env[variable];
  }

  async #createClient(): Promise<MongoClient> {
    const { uri } = this.#settings;
    this.#password = await this.#readPassword();
    const password = this.#password ?? (this.#login.password && decoded(this.#login.password));
    const username = this.#settings.username ?? (this.#login.username && decoded(this.#login.username));
    if (password !== undefined && !username) throw new Error('it has a password, but no username');
    const { MongoClient } = await import('mongodb');
    // The login is taken out, so that the driver cannot quote it and a password needs no escaping.
    return new MongoClient(uri.replace(/:\/\/.*@/, '://'), {
      ...(username && { auth: { username, password } }),
      appName: PROGRAM,
      maxPoolSize: 1,
      retryReads: false,
      // For a server that hangs, and so cannot enforce a query's own limit.
      socketTimeoutMS: this.#timeoutMs + 1000,
      connectTimeoutMS: CONNECT_TIMEOUT_MS,
      serverSelectionTimeoutMS: CONNECT_TIMEOUT_MS,
    });
  }

  #withoutSecrets(message: string): string {
    let text = message.replace(/mongodb(\+srv)?:\/\/\S+/g, 'its uri');
    for (const secret of [this.#password, this.#login.password]) if (secret) text = text.replaceAll(secret, '…');
    return printable(cut(text, 300));
  }
}
