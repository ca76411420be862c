import type { RequestListener, ServerResponse } from 'node:http';
import type { Body } from '../prometheus/body.js';
import { Downloads } from './downloads.js';
import { bytesToSend, sendBody, sendText } from './respond.js';
import { SendQueues } from './send-queues.js';

export interface Content {
  readonly telemetryPath: string;
  readonly page: Body;
  metrics(): Body;
  jobs(): Promise<Body>;
  isReady(): boolean;
}

const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

export function createRoutes(content: Content): RequestListener {
  const downloads = new Downloads();
  const queues = new SendQueues();
  const send = (response: ServerResponse, contentType: string, body: Body): void => {
    // The client may have hung up while its password was checked or its answer rendered.
    if (response.req.socket.destroyed) return;
    downloads.add(response, body);
    const { req: request } = response;
    queues.whenThereIsRoom(response, bytesToSend(request, body), () => sendBody(request, response, contentType, body));
  };
  const routes = new Map<string, RequestListener>([
    [content.telemetryPath, (_, response) => send(response, METRICS_TYPE, content.metrics())],
    ['/', (_, response) => send(response, 'text/html; charset=utf-8', content.page)],
    [
      '/api/v1/jobs',
      (_, response) =>
        content.jobs().then(
          (body) => send(response, 'application/json', body),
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
