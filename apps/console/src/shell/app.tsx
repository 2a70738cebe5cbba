import { Center, Loader } from '@mantine/core';
import type { Me } from '@reach/contracts';
import { useEffect, useState } from 'react';
import { SWRConfig } from 'swr';
import { Router } from 'wouter';
import { ApiError, get, openSession } from '../api.client.ts';
import { language, setLanguage, t } from '../language/language.ts';
import { Layout } from './layout.tsx';
import { type Viewer, ViewerContext } from './session.ts';
import { SignIn } from './sign-in.tsx';

type State = { viewer?: Viewer; problem?: string };

const isSignedOut = (error: unknown) => error instanceof ApiError && error.status === 401;

async function enter(credentials?: object): Promise<State> {
  const { trace_url } = await openSession(credentials);
  return { viewer: { ...(await get<Me>('/v1/me')), trace_url } };
}

/** A link's code comes in the fragment, which no log sees. It leaves the address before anything else happens. */
async function arrive(): Promise<State> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [link, failure] = [fragment.get('link'), fragment.get('error')];
  history.replaceState(null, '', location.pathname + location.search);
  if (failure) return { problem: failure };
  try {
    return await enter(link ? { link } : undefined);
  } catch (error) {
    const problem = link || !isSignedOut(error) ? (error as Error).message : undefined;
    return link ? enter().catch(() => ({ problem })) : { problem };
  }
}

export function App() {
  const [state, setState] = useState<State>();
  const [, setShownLanguage] = useState(language);
  useEffect(() => {
    const begin = () => {
      setState(undefined);
      void arrive().then(setState);
    };
    begin();
    // A new link, pasted into an open tab, loads no page.
    addEventListener('hashchange', begin);
    return () => removeEventListener('hashchange', begin);
  }, []);

  const switchLanguage = () => {
    setLanguage(language === 'en' ? 'zh-CN' : 'en');
    setShownLanguage(language);
  };

  if (!state) {
    return (
      <Center h="100vh">
        <Loader aria-label={t('Loading')} />
      </Center>
    );
  }
  if (!state.viewer) {
    const signIn = async (credentials: object) => setState(await enter(credentials));
    return <SignIn problem={state.problem} signIn={signIn} switchLanguage={switchLanguage} />;
  }
  return (
    <SWRConfig
      value={{
        fetcher: get,
        // A cache of its own, so that nothing of one person's is shown to the next.
        provider: () => new Map(),
        dedupingInterval: 0,
        shouldRetryOnError: (error: ApiError) => error.status === 0 || error.status >= 500,
        onError: (error) => isSignedOut(error) && setState({ problem: t('Your session has ended.') }),
      }}
    >
      <ViewerContext value={state.viewer}>
        <Router base="/console">
          <Layout onSignedOut={() => setState({})} switchLanguage={switchLanguage} />
        </Router>
      </ViewerContext>
    </SWRConfig>
  );
}
