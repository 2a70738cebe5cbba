import { Identifier } from '@reach/contracts';
import { z } from 'zod';
import { builtInTool } from './manifest.ts';

const OwnRequest = z.object({ request_id: Identifier });

export const GET_RESULT = builtInTool(
  'executor',
  {
    name: 'reach.get_result',
    category: 'read',
    description: 'Use to see how an earlier request ended, or that it is still waiting. Never send that request again.',
  },
  OwnRequest,
);

export const CANCEL = builtInTool(
  'executor',
  {
    name: 'reach.cancel',
    category: 'write',
    description: 'Use to withdraw an earlier request that has not been sent yet. Says whether it was withdrawn.',
  },
  OwnRequest,
);

export const REQUEST_TOOLS = [GET_RESULT, CANCEL];
