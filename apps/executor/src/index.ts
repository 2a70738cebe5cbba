import { defineService } from '@reach/service';
import { adapters } from './adapters/index.ts';
import { audit } from './audit/index.ts';
import { backends } from './backends/index.ts';
import { builtIn } from './built-in/index.ts';
import { calls } from './calls/index.ts';
import { doctor } from './doctor/index.ts';
import { followUps } from './follow-ups/index.ts';
import { ledger } from './ledger/index.ts';
import { output } from './output/index.ts';
import { privacy } from './privacy/index.ts';
import { writes } from './writes/index.ts';

export { MOCK_BACKENDS } from './adapters/adapters.ts';

class ExecutorModule {}

export const executor = defineService(ExecutorModule, [
  adapters,
  audit,
  backends,
  builtIn,
  calls,
  doctor,
  followUps,
  ledger,
  output,
  privacy,
  writes,
]);
