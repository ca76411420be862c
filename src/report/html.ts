import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { FinishedJob } from '../model/finished-job.js';
import { contentSecurityPolicy } from '../util/html.js';
import { printableJson } from '../util/text.js';
import { builtFile } from '../util/version.js';
import { FIELDS } from './fields.js';
import type { PageAbout, PageRow, ReportAbout } from './html-data.js';

/** Jobs are written a block at a time, so that memory does not grow with their number. */
const JOBS_PER_BLOCK = 1000;

const BODY = `<header>
<h1>Finished jobs <mark id="demo" hidden>Demo: simulated jobs</mark></h1>
<p id="summary"></p>
</header>
<noscript><p>This report needs JavaScript.</p></noscript>
<p id="empty" hidden>No jobs finished in this range.</p>
<main hidden>
<div id="controls"></div>
<p id="status" role="status"></p>
<div id="figure"><div id="plot"></div><div id="legend" role="group" aria-label="Legend"></div></div>
</main>
<div id="details" role="tooltip" hidden></div>
`;

/** Only `<` can end a script element or change how it is parsed. */
function dataBlock(name: 'about' | 'jobs', data: PageAbout | readonly PageRow[]): string {
  const json = printableJson(data).replaceAll('<', '\\u003c');
  return `<script type="application/json" data-block="${name}">${json}</script>\n`;
}

function rowOf(job: FinishedJob): PageRow {
  return FIELDS.map((field) => {
    const value = field.value(job) ?? null;
    return field.kind === 'ratio' && typeof value === 'number' ? Number(value.toPrecision(4)) : value;
  });
}

/** One self-contained page, in pieces. */
export async function* htmlReport(jobs: AsyncIterable<FinishedJob>, about: ReportAbout): AsyncGenerator<string> {
  const [plotly, script, style] = await Promise.all([
    readFile(createRequire(import.meta.url).resolve('plotly.js-dist-min'), 'utf8'),
    readFile(builtFile('browser/report.js'), 'utf8'),
    readFile(builtFile('browser/report.css'), 'utf8'),
  ]);
  // Plotly compiles its WebGL commands with eval.
  const policy = contentSecurityPolicy([plotly, script], "'unsafe-eval'");
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Finished jobs${about.isDemo ? ' (demo)' : ''}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
${BODY}`;
  const { since, until, scope, isDemo } = about;
  const fields = FIELDS.map(({ key, title, kind }) => ({ key, title, kind }));
  yield dataBlock('about', { since, until, scope, isDemo, fields });

  let hasJobs = false;
  const rows: PageRow[] = [];
  for await (const job of jobs) {
    hasJobs = true;
    if (rows.push(rowOf(job)) === JOBS_PER_BLOCK) yield dataBlock('jobs', rows.splice(0));
  }
  if (rows.length > 0) yield dataBlock('jobs', rows);
  if (hasJobs) yield `<script>${plotly}</script>\n`;
  yield `<script>${script}</script>\n</body>\n</html>\n`;
}
