/** An embedding, of length 1. */
export type Vector = Float32Array;

/** The cosine of two vectors from one model. */
export function similarity(a: Vector, b: Vector): number {
  // Four sums let the processor overlap the additions.
  let [first, second, third, fourth] = [0, 0, 0, 0];
  let at = 0;
  for (const end = a.length - 3; at < end; at += 4) {
    first += a[at]! * b[at]!;
    second += a[at + 1]! * b[at + 1]!;
    third += a[at + 2]! * b[at + 2]!;
    fourth += a[at + 3]! * b[at + 3]!;
  }
  for (; at < a.length; at++) first += a[at]! * b[at]!;
  return first + second + third + fourth;
}

export function toUnitLength(vector: Float32Array): Vector {
  const length = Math.sqrt(similarity(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

export const vectorToBytes = (vector: Vector): Buffer =>
  Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);

export const vectorFromBytes = (bytes: Uint8Array): Vector => new Float32Array(new Uint8Array(bytes).buffer);

/** The direction that several vectors share. Each counts once, or by its weight. */
export function centreOf(vectors: Vector[], weights: number[] = []): Vector | undefined {
  if (vectors.length < 2) return vectors[0];
  const sum = new Float32Array(vectors[0]!.length);
  vectors.forEach((vector, nth) => {
    const weight = weights[nth] ?? 1;
    for (let at = 0; at < sum.length; at++) sum[at]! += weight * vector[at]!;
  });
  return toUnitLength(sum);
}
