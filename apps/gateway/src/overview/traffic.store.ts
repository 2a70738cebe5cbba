import { Injectable } from '@nestjs/common';
import { Dimension } from '@reach/contracts';
import { Database } from '@reach/database';
import { type Count, type Sample, SAMPLE_SIZE, type Span } from './traffic.rules.ts';

const bucketStart = (n: string) => `to_timestamp(($2::float8 + (${n}) * $3::float8) / 1000)`;

// Naming both values of is_write lets the ledger's time index serve the range.
const COUNTS = `
  SELECT width_bucket(settled_at, ARRAY(SELECT ${bucketStart('n')} FROM generate_series(1, $4::int - 1) AS n)) AS bucket,
    status, count(*)::int AS calls
  FROM executor.tool_uses
  WHERE tenant = $1 AND is_write IN (true, false) AND settled_at >= ${bucketStart('0')} AND status IS NOT NULL
  GROUP BY 1, 2`;

/** The newest reads and writes of each bucket. Only these have their texts read. */
const sampleOf = (value: string, condition: string) => `
  SELECT bucket, value FROM generate_series(0, $4::int - 1) AS bucket, LATERAL (
    SELECT ${value} AS value FROM (${['is_write', 'NOT is_write']
      .map(
        (category) => `(
      SELECT call, event, settled_at FROM executor.calls
      WHERE tenant = $1 AND ${category} AND ${condition}
        AND settled_at >= ${bucketStart('bucket')} AND settled_at < ${bucketStart('bucket + 1')}
      ORDER BY settled_at DESC LIMIT ${SAMPLE_SIZE})`,
      )
      .join(' UNION ALL ')} ORDER BY settled_at DESC LIMIT ${SAMPLE_SIZE}) AS newest OFFSET 0) AS sample
  WHERE value IS NOT NULL`;

// Users' JSON may hold NUL, which PostgreSQL's JSON functions refuse. A call's origin comes before its arguments.
const LATENCIES = sampleOf(
  `CASE WHEN strpos(call, '"approval":{"id":') = 0 THEN
     greatest(0, extract(epoch FROM settled_at) * 1000 - substr(call, nullif(strpos(call, '"receivedAt":'), 0) + 13, 13)::bigint)::float8
   END`,
  `status = 'succeeded' AND strpos(call, '"origin":{') > 0`,
);
const DIMENSIONS = sampleOf(
  `substring(event FROM '"dimension":"(${Dimension.options.join('|')})"')`,
  "status <> 'succeeded'",
);

/** Reads the executor's views. */
@Injectable()
export class TrafficStore {
  constructor(private readonly database: Database) {}

  async read(tenant: string, { from, bucketMs, buckets }: Span) {
    const values = [tenant, from, bucketMs, buckets];
    const [counts, latencies, dimensions] = await Promise.all([
      this.database.query<Count>(COUNTS, values),
      this.database.query<Sample<number>>(LATENCIES, values),
      this.database.query<Sample<Dimension>>(DIMENSIONS, values),
    ]);
    return { counts, latencies, dimensions };
  }
}
