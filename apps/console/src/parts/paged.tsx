import { Button, Center } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import type { ReactNode } from 'react';
import useSWRInfinite from 'swr/infinite';
import { withQuery } from '../api.client.ts';
import { t } from '../language/language.ts';
import { CHANGED } from './action.tsx';
import { Loaded } from './states.tsx';

interface Props<Page, Row> {
  path: string;
  query?: Record<string, string | undefined>;
  rowsOf: (page: Page) => Row[];
  refreshMs?: number;
  empty?: ReactNode;
  children: (rows: Row[]) => ReactNode;
}

/** A list that the API gives a page at a time, by `cursor` and `next`. */
export function Paged<Page extends { next?: string }, Row>({
  path,
  query,
  rowsOf,
  refreshMs,
  empty,
  children,
}: Props<Page, Row>) {
  const list = useSWRInfinite<Page, Error>(
    (_index, before: Page | null) =>
      before && !before.next ? null : withQuery(path, { ...query, cursor: before?.next }),
    { refreshInterval: refreshMs, revalidateAll: refreshMs !== undefined, revalidateOnMount: true },
  );
  useWindowEvent(CHANGED, () => void list.mutate());
  return (
    <Loaded from={list}>
      {(pages) => {
        const rows = pages.flatMap(rowsOf);
        return (
          <>
            {(!rows.length && empty) || children(rows)}
            {pages.at(-1)?.next && (
              <Center p="sm">
                <Button
                  variant="default"
                  loading={list.size > pages.length && !list.error}
                  onClick={() => void list.setSize(pages.length + 1)}
                >
                  {t('Show more')}
                </Button>
              </Center>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
