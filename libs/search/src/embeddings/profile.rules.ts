import { similarity, type Vector } from '../vectors.ts';

// Each pair says one thing in two ways that share next to no words.
const ENGLISH = [
  ['The child is sleeping', 'A kid takes a nap'],
  ['It is pouring outside', 'Heavy rain today'],
  ['This shop is expensive', 'Prices at the store are high'],
  ['My car broke down', 'The vehicle needs repair'],
  ['I am starving', 'Time to get some food'],
  ['She feels ill', 'The woman is sick'],
];
const CHINESE = [
  ['孩子在睡觉', '小朋友正午休'],
  ['外面下着大雨', '今日天气很糟'],
  ['这家店太贵', '商场价格很高'],
  ['我的汽车坏了', '发动机需要修理'],
  ['肚子好饿', '想吃点东西'],
  ['她生病了', '那位女士身体不舒服'],
];

/** The texts to embed for `profileOf`. */
export const PROBES = [...ENGLISH, ...CHINESE].flat();

/** By how much a model's paraphrases must be nearer than its unrelated texts, for it to know the language. */
const MIN_CONTRAST = 0.2;
const MAX_FLOOR = 0.9;

/** What a few probes show of a model, so that one set of thresholds serves many. */
export interface ModelProfile {
  /** The usual cosine of unrelated texts: near 0 for some models, and above 0.7 for others. */
  floor: number;
  /** It knows English but not Chinese, so its vectors for Chinese are noise. */
  lacksChinese: boolean;
  /** Its vector for one fixed text, by which it is told from another model under the same name. */
  signature: Vector;
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

function measure(vectors: Vector[]): { floor: number; knows: boolean } {
  const firsts = vectors.filter((_, at) => at % 2 === 0);
  const cosines = firsts.map((first) => vectors.filter((_, at) => at % 2).map((second) => similarity(first, second)));
  const unrelated = mean(cosines.flatMap((row, at) => row.toSpliced(at, 1)));
  const floor = Math.min(MAX_FLOOR, Math.max(0, unrelated));
  return { floor, knows: mean(cosines.map((row, at) => row[at]!)) - unrelated > MIN_CONTRAST * (1 - floor) };
}

export function profileOf(probes: Vector[]): ModelProfile {
  const english = measure(probes.slice(0, 2 * ENGLISH.length));
  const chinese = measure(probes.slice(2 * ENGLISH.length));
  return { floor: english.floor, lacksChinese: english.knows && !chinese.knows, signature: probes[0]! };
}

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

export const canRead = ({ lacksChinese }: ModelProfile, text: string): boolean =>
  !lacksChinese || count(text, /\p{sc=Han}/gu) <= count(text, /\p{sc=Latin}{2,}/gu);

/** A cosine on a scale where unrelated texts get 0, and equal ones 1. */
export const closeness = ({ floor }: ModelProfile, cosine: number): number =>
  Math.max(0, (cosine - floor) / (1 - floor));
