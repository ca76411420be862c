import { readFile } from 'node:fs/promises';
import { type Body, bodyOf } from '../prometheus/body.js';
import { compress } from '../prometheus/section.js';
import { contentSecurityPolicy } from '../util/html.js';
import { builtFile, PROGRAM } from '../util/version.js';

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' stroke-linecap='round' stroke-width='3'%3E" +
  "%3Cpath d='M2 3h12M2 13h5' stroke='%233b82f6'/%3E%3Cpath d='M2 8h9' stroke='%23ef4444'/%3E%3C/svg%3E";

/** The page at `/` and at `/jobs/ID`, in one piece. Its script tells them apart. */
export async function renderPage(telemetryPath: string): Promise<Body> {
  const read = (name: string): Promise<string> => readFile(builtFile(`browser/${name}`), 'utf8');
  const [script, style] = [await read('page.js'), await read('page.css')];
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy([script])}; connect-src 'self'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Slurm jobs</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body>
<noscript><p>This page needs JavaScript. The metrics are at ${telemetryPath}.</p></noscript>
<div id="page" data-program="${PROGRAM}" data-metrics=".${telemetryPath}"></div>
<script>${script}</script>
</body>
</html>
`;
  return bodyOf([await compress(html)]);
}
