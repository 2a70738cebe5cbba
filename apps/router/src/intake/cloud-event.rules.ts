import type { IncomingRecord } from '@reach/bus';
import { Identifier, isObject, type Json, KIB, parseInput, readRequestJson, RequestEvent } from '@reach/contracts';
import { z } from 'zod';

type Record = Pick<IncomingRecord, 'value' | 'header'>;

const compiledEvent = z.compile(RequestEvent);
const ID_BEFORE_DATA = /^(?:(?!"data").)*?"id"\s*:\s*"([^"\\]+)"/s;

/** Producers often leave out `content-type`, so a record without `ce_` headers is taken as structured too. */
const isBinaryMode = (record: Record): boolean =>
  (record.header('ce_specversion') ?? record.header('ce_id')) !== undefined &&
  !record.header('content-type')?.toLowerCase().startsWith('application/cloudevents');

function envelopeOf(record: Record): Json {
  const value = readRequestJson(record.value);
  if (!isBinaryMode(record)) return value;
  const attributes = ['specversion', 'id', 'source', 'type'].map((name) => [name, record.header(`ce_${name}`)]);
  return { ...Object.fromEntries(attributes), data: value } as Json;
}

/** Reads a CloudEvent in either mode. Throws a Problem if the record is none, or not one of ours. */
export const decodeRequest = (record: Record): RequestEvent => parseInput(compiledEvent, envelopeOf(record));

/** The id of a record that may be too broken or too large to parse, for its dead letter. */
export function salvageId(record: Record): string | undefined {
  let id: unknown;
  try {
    const envelope = envelopeOf(record);
    id = isObject(envelope) ? envelope.id : undefined;
  } catch {
    id = isBinaryMode(record)
      ? record.header('ce_id')
      : ID_BEFORE_DATA.exec(record.value.toString('utf8', 0, KIB))?.[1];
  }
  return Identifier.safeParse(id).data;
}
