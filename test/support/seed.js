import * as fc from 'fast-check';

// Property tests repeat exactly. Set SEED to look further.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20_270_102), numRuns: 200 });
