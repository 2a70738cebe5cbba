import { isObject, type Json, pointerSegments } from '@reach/contracts';

/** What a JSON Pointer leads to. A negative position counts from the end of a list. */
export const valueAt = (root: Json, pointer: string): Json | undefined =>
  pointerSegments(pointer).reduce<Json | undefined>((value, segment) => {
    if (Array.isArray(value)) return /^-?\d+$/.test(segment) ? value.at(Number(segment)) : undefined;
    return isObject(value) && Object.hasOwn(value, segment) ? value[segment] : undefined;
  }, root);
