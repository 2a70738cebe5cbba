import { replaceProtocolModule } from './kafkajs-modules.ts';

interface FetchResponse {
  responses: { partitions: { errorCode: number; preferredReadReplica: number; messages: unknown[] }[] }[];
}

// kafkajs runs its whole batch machinery for each partition of a fetch, and with many tenants most are empty.
replaceProtocolModule<{ decode: (bytes: Buffer) => Promise<FetchResponse> }>(
  'requests/fetch/v11/response',
  (original) => ({
    ...original,
    async decode(bytes) {
      const fetched = await original.decode(bytes);
      for (const topic of fetched.responses)
        topic.partitions = topic.partitions.filter(
          ({ errorCode, preferredReadReplica, messages }) => messages.length || errorCode || preferredReadReplica >= 0,
        );
      return { ...fetched, responses: fetched.responses.filter(({ partitions }) => partitions.length) };
    },
  }),
);
