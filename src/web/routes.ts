import type { RequestListener } from 'node:http';
import type { Body } from '../metrics/body.js';
import { sendBody, sendText } from './respond.js';

export interface Content {
  readonly telemetryPath: string;
  readonly page: Body;
  metrics(): Body;
  jobs(): Promise<Body>;
  isReady(): boolean;
}

const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

export function createRoutes(content: Content): RequestListener {
  const routes = new Map<string, RequestListener>([
    [content.telemetryPath, (request, response) => sendBody(request, response, METRICS_TYPE, content.metrics())],
    ['/', (request, response) => sendBody(request, response, 'text/html; charset=utf-8', content.page)],
    [
      '/api/v1/jobs',
      (request, response) =>
        content.jobs().then(
          (body) => sendBody(request, response, 'application/json', body),
          () => sendText(response, 500, 'Cannot render the jobs'),
        ),
    ],
    ['/-/healthy', (_, response) => sendText(response, 200, 'Healthy')],
    [
      '/-/ready',
      (_, response) =>
        content.isReady()
          ? sendText(response, 200, 'Ready')
          : sendText(response, 503, 'Not ready: squeue has not answered yet'),
    ],
  ]);

  return (request, response) => {
    response.setHeader('X-Content-Type-Options', 'nosniff');
    const route = routes.get((request.url ?? '').split('?', 1)[0] ?? '');
    if (!route) return sendText(response, 404, `Not found. The metrics are at ${content.telemetryPath}`);
    if (request.method === 'GET' || request.method === 'HEAD') return route(request, response);
    response.setHeader('Allow', 'GET, HEAD');
    sendText(response, 405, 'Only GET and HEAD are allowed');
  };
}
