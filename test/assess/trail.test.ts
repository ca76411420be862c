import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Trail } from '../../src/assess/trail.js';

test('however long a job runs, its trail is short, spans the run, and is off by less than a poll', () => {
  fc.assert(
    fc.property(fc.integer({ min: 40, max: 3000 }), fc.integer({ min: 1, max: 60 }), (polls, interval) => {
      const trail = new Trail(100);
      for (let poll = 0; poll < polls; poll++) trail.add(100 + poll * interval, undefined, poll * interval);
      const points = trail.pointsOf('memory');
      expect(points.length).toSatisfy((count) => count >= 16 && count <= 32);
      for (const [time, value] of points) expect(value - (time - 100)).toSatisfy((lag) => lag >= 0 && lag < interval);
      expect(trail.pointsOf('progress')).toEqual([]);
    }),
    { numRuns: 20 },
  );
});
